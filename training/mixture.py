"""The questions that a job trains on: the sandbox and frozen datasets, by weight."""

import random
from collections.abc import Sequence

from tool_runtime.errors import InputError
from training import sandbox
from training.datasets import tasks_of
from training.job import Job
from training.tasks import Task

LONG_CALLS, LONG_KEPT = 3, 0.4


class Mixture:
    """Each draw follows from the seed and its number alone, so a resumed job goes on with the same questions."""

    def __init__(self, job: Job) -> None:
        self._seed = job.seed
        self._weights = [job.sandbox_weight, *(mix.weight for mix in job.datasets)]
        self._sources: list[Sequence[Task]] = [()]
        for mix in job.datasets:
            self._sources.append(list(tasks_of(mix.folder, "train", job.media)))
            if not self._sources[-1]:
                raise InputError(f"{mix.folder.name}: this dataset has nothing on its training side")
        if not any(self._weights):
            raise InputError("there is nothing to train on: give a dataset, or a sandbox_weight above 0")

    def draw(self, stage: str, number: int) -> Task:
        chance = random.Random(f"{self._seed} {stage} {number}")
        [reviewed] = chance.choices(self._sources, self._weights)
        return chance.choice(reviewed) if reviewed else _simulated(chance)


def _simulated(chance: random.Random) -> Task:
    """Long episodes are thinned out. They cost the most tokens, and most of what is hard is in the first turn."""
    while True:
        task = next(sandbox.tasks("train", 1, chance.getrandbits(48)))
        if len(task.demonstration) <= LONG_CALLS or chance.random() < LONG_KEPT:
            return task
