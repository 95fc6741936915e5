"""What a job says of itself as it runs: one line of JSON for each step."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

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
        with path.open("a") as lines:
            lines.write(self.model_dump_json() + "\n")


def read_progress(path: Path) -> list[Progress]:
    """Each step once: a resumed job repeats those since its checkpoint. A line still being written is left out."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return list({(line.stage, line.step): line for line in map(Progress.model_validate_json, lines)}.values())
