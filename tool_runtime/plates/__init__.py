"""Number plates: finding lines of text, reading them, voting on them, and telling them from signs."""
