"""The one pass over a file that every tool builds on."""
