"""When items leave a version, their words also leave the outcomes, differences and rollouts that were made from it.

Trained weights cannot forget. A policy's page says how many of its items have been withdrawn.
"""

from pathlib import Path

from tool_runtime.home import home
from training.datasets import seal
from training.datasets.lines import ITEM
from training.progress import read_progress
from webapp.datasets.models import Version
from webapp.retraining import lifecycle, trainings
from webapp.retraining.models import State, Training
from webapp.storage import copies


def outcomes_folder(version: Version | None) -> Path:
    return home() / "training" / "outcomes" / (str(version.pk) if version else "sandbox")


def on_items_withdrawn(version: Version, **_: object) -> None:
    """Work under way holds the items in memory, so it starts again from what it has saved."""
    gone = {ITEM + record.id for record in seal.withdrawn(version.folder)}
    for training in version.trainings.all():
        lifecycle.take_back(training)
        if training.state in (State.QUEUED, State.RUNNING):
            lifecycle.enqueue(training)
        else:
            drop_samples(training)
    for comparison in version.comparisons.all():
        lifecycle.take_back(comparison)
        if comparison.is_open:
            lifecycle.enqueue(comparison)
            continue
        copies.remove(comparison.folder)  # one that failed or was cancelled leaves its files
        if result := comparison.result:
            result["differences"] = [each for each in result["differences"] if each["candidate"]["task"] not in gone]
            comparison.save()
    copies.remove(outcomes_folder(version))


def drop_samples(training: Training) -> None:
    path = trainings.job_of(training).progress_file
    with copies.editing(path):
        if progress := read_progress(path):
            copies.save((line.model_dump_json(exclude={"samples"}).encode() + b"\n" for line in progress), path)
