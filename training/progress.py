"""What a job says of itself as it runs: one line of JSON for each step."""

import os
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

StageName = Literal["sft", "grpo"]


class Sample(BaseModel):
    """One rollout."""

    question: str
    turns: list[str]
    """What the policy wrote, and each observation, in turn."""
    reward: float
    right: bool


class Progress(BaseModel):
    stage: StageName
    step: int
    steps: int
    values: dict[str, float]
    """SFT: loss and accuracy. GRPO: loss, kl, reward, right, stopped_early, kept, and reward/TERM for each term."""
    seconds_left: float
    """Of this stage."""
    samples: list[Sample] = []

    def __str__(self) -> str:
        values = ", ".join(f"{name} {value:.3g}" for name, value in self.values.items() if "/" not in name)
        return f"{self.stage} {self.step}/{self.steps}: {values}; {timedelta(seconds=round(self.seconds_left))} left"

    def append_to(self, path: Path) -> None:
        """On a line of its own, even after one that a crash cut short."""
        with path.open("a+b") as lines:
            lines.seek(max(0, lines.seek(0, os.SEEK_END) - 1))
            ending = b"" if lines.read(1) in (b"", b"\n") else b"\n"
            lines.write(ending + self.model_dump_json().encode() + b"\n")


def read_progress(path: Path) -> list[Progress]:
    """Each step once: a resumed job repeats those since its checkpoint. A line that is not whole is left out."""
    steps: dict[tuple[str, int], Progress] = {}
    for line in path.read_bytes().split(b"\n")[:-1] if path.exists() else []:
        with suppress(ValidationError):
            progress = Progress.model_validate_json(line)
            steps[progress.stage, progress.step] = progress
    return list(steps.values())
