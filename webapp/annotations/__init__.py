"""The annotator's workbench: review, correct and approve trajectories."""
