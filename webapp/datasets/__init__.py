"""Frozen, hashed versions of the approved trajectories."""
