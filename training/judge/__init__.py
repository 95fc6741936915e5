"""A second model's marks for a policy's work. Importing this loads no model runtime."""

from training.judge.base import Judge, JudgeScores
from training.judge.load import load_judge
from training.judge.qualification import Qualification, qualify
from training.judge.reviewers import Agreement, agreement

__all__ = ["Agreement", "Judge", "JudgeScores", "Qualification", "agreement", "load_judge", "qualify"]
