"""A job's progress, laid out for its page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from training.progress import Progress
from webapp.retraining.models import State, Training

WIDTH, HEIGHT = 300, 100
MOST_POINTS = 150
TITLES = {
    "kl": "KL to the SFT model",
    "accuracy": "Tokens right",
    "right": "Rollouts right",
    "kept": "Groups kept",
}


@dataclass(frozen=True)
class Curve:
    title: str
    line: str
    low: float
    high: float
    last: float


@dataclass(frozen=True)
class Stage:
    name: str
    step: int
    steps: int
    curves: list[Curve]


def stages_of(progress: Sequence[Progress], planned: dict[str, int]) -> list[Stage]:
    """The recipe may have changed since, so the job's own word on its steps comes first."""
    stages = []
    for name, steps in (planned | {str(line.stage): line.steps for line in progress}).items():
        lines = sorted((line for line in progress if line.stage == name), key=lambda line: line.step)
        keys = dict.fromkeys(key for line in lines for key in line.values)
        curves = [curve for key in keys if (curve := _curve(key, lines, steps))]
        stages += [Stage(name.upper(), lines[-1].step if lines else 0, steps, curves)] if steps else []
    return stages


def seconds_left(training: Training, progress: Sequence[Progress]) -> float | None:
    is_stepping = training.state == State.RUNNING and progress and progress[-1].step < progress[-1].steps
    return progress[-1].seconds_left if is_stepping else None


def _curve(key: str, lines: list[Progress], steps: int) -> Curve | None:
    """Neighbouring steps share a point once there are many."""
    values = [(line.step, line.values[key]) for line in lines if math.isfinite(line.values.get(key, math.nan))]
    if not values:
        return None
    size = math.ceil(len(values) / MOST_POINTS)
    groups = [values[start : start + size] for start in range(0, len(values), size)]
    points = [(group[-1][0], fmean(value for _, value in group)) for group in groups]
    low, high = min(0.0, *(y for _, y in points)), max(0.0, *(y for _, y in points))
    corners = (
        f"{WIDTH * (x - 1) / max(1, steps - 1):.1f} {HEIGHT * (1 - (y - low) / (high - low or 1)):.1f}"
        for x, y in points
    )
    title = TITLES.get(key) or key.replace("/", ": ").replace("_", " ").capitalize()
    return Curve(title, f"M{'L'.join(corners)}h0", low, high, values[-1][1])
