"""Counting people, from one to several hundred."""
