"""Frozen versions of reviewed trajectories: their format, splits, card and seal, and the tasks that they set."""

from training.datasets.reading import read
from training.datasets.tasks import tasks_of

__all__ = ["read", "tasks_of"]
