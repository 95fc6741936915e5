"""Many cameras on one clock, search, and subjects' routes."""
