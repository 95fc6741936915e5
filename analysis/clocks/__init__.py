"""Real time: when a file was recorded, and which of its seconds a time of day in a question means."""
