"""When items leave a version, their words also leave the outcomes, differences and rollouts that were made from it.

Trained weights cannot forget. A policy's page says how many of its items have been withdrawn.
"""

import shutil
from pathlib import Path

from tool_runtime.home import home
from training.datasets import seal
from training.datasets.lines import ITEM
from webapp.datasets.models import Version
from webapp.retraining import lifecycle, trainings
from webapp.retraining.models import State, Training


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
        shutil.rmtree(comparison.folder, ignore_errors=True)  # one that failed or was cancelled leaves its files
        if result := comparison.result:
            result["differences"] = [each for each in result["differences"] if each["candidate"]["task"] not in gone]
            comparison.save()
    shutil.rmtree(outcomes_folder(version), ignore_errors=True)


def drop_samples(training: Training) -> None:
    path = trainings.job_of(training).progress_file
    if progress := trainings.progress_of(training):
        lines = (line.model_dump_json(exclude={"samples"}) + "\n" for line in progress)
        path.with_suffix(".part").write_text("".join(lines), encoding="utf-8")
        path.with_suffix(".part").replace(path)
