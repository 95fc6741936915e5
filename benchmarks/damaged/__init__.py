"""Damaged videos and pictures, put through ingest: `python -m benchmarks.damaged --files 1000 --seed 1`."""
