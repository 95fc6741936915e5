"""The parts of the fire and smoke tool."""
