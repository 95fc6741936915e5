"""The questions that a job trains on: the sandbox and frozen datasets, by weight."""

import os
import random
from collections.abc import Sequence
from functools import cache

from analysis.policies.endpoint import Endpoint, public_name
from tool_runtime.errors import InputError
from training import sandbox
from training.datasets import tasks_of
from training.job import Job
from training.sandbox.paraphrase import paraphrased
from training.tasks import Task

LONG_CALLS, LONG_KEPT = 3, 0.4
PARAPHRASED = 0.3


class Mixture:
    """Each draw follows from the seed and its number alone, so a resumed job goes on with the same questions."""

    def __init__(self, job: Job) -> None:
        self._seed, self._paraphraser = job.seed, job.paraphraser
        self._weights = [job.sandbox_weight, *(mix.weight for mix in job.datasets)]
        self._sources: list[Sequence[Task]] = [()]
        for mix in job.datasets:
            self._sources.append(list(tasks_of(mix.folder, "train", job.media)))
            if not self._sources[-1]:
                raise InputError(f"{mix.folder.name}: this dataset has nothing on its training side")
        if not any(self._weights):
            raise InputError("there is nothing to train on: give a dataset, or a sandbox_weight above 0")
        self.paraphraser_name = job.paraphraser and public_name(_endpoint(job.paraphraser, os.getpid()).model)

    def draw(self, stage: str, number: int) -> Task:
        chance = random.Random(f"{self._seed} {stage} {number}")
        [reviewed] = chance.choices(self._sources, self._weights)
        if reviewed:
            return chance.choice(reviewed)
        task = _simulated(chance)
        reword = self._paraphraser and chance.random() < PARAPHRASED
        return paraphrased(task, _endpoint(self._paraphraser, os.getpid())) if reword else task


@cache
def _endpoint(url: str, process: int) -> Endpoint:
    """One for each process, since a forked loader must not share its parent's connections."""
    key_name = "VTO_PARAPHRASER_API_KEY"
    return Endpoint(url, os.environ.get("VTO_PARAPHRASER_MODEL"), os.environ.get(key_name), key_name)


def _simulated(chance: random.Random) -> Task:
    """Long episodes are thinned out. They cost the most tokens, and most of what is hard is in the first turn."""
    while True:
        task = next(sandbox.tasks("train", 1, chance.getrandbits(48)))
        if len(task.demonstration) <= LONG_CALLS or chance.random() < LONG_KEPT:
            return task
