"""Live cameras, watched folders and their alerts."""
