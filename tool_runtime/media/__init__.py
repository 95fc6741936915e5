"""Read any video or picture, on the clock of its own timestamps."""
