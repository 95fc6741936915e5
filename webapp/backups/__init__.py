"""`vto backup` and `vto restore`."""
