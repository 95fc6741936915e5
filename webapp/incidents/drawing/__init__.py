"""The geometry of what tools found, for templates to draw."""
