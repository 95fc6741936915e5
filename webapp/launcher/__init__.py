"""Run a whole site on one machine: find the programs, start them, watch them and stop them."""
