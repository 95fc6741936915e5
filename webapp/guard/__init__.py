"""What holds for every request: quotas, storable input, and the end of access."""
