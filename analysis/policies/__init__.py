"""What chooses the next step."""
