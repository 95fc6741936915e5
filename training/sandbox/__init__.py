"""Simulated cases with questions about them, for training and judging policies. No vision model runs."""

from training.sandbox.generate import tasks
from training.sandbox.phrasings import SPLITS, Split

__all__ = ["SPLITS", "Split", "tasks"]
