"""A training job outside its worker: started, kept waiting for its dataset, and resumed."""

from django.db import transaction

from tool_runtime.errors import InputError
from training.job import Job, Mix
from training.progress import Progress, read_progress
from webapp.accounts.models import User
from webapp.custody import log
from webapp.datasets import versions
from webapp.datasets.models import Item, Version, Withdrawal
from webapp.incidents.changes import Conflict
from webapp.retraining import lifecycle, registry
from webapp.retraining.models import Schedule, State, Training
from webapp.retraining.plans import Plan
from webapp.storage import copies


@transaction.atomic
def start(plan: Plan, user: User | None, schedule: Schedule | None = None) -> Training:
    plan.check()
    training = Training.objects.create(
        plan=plan.model_dump(),
        start_from=plan.start(),
        version=_version(plan, user),
        schedule=schedule,
        asked_by=user,
        state=State.WAITING,
    )
    _release(training)
    log.record(user, "train", None, job=str(training), dataset=training.version_id)
    return training


def _version(plan: Plan, user: User | None) -> Version | None:
    if isinstance(plan.dataset, int):
        if not (version := Version.objects.filter(pk=plan.dataset).exclude(state=Version.State.FAILED).first()):
            raise InputError(f"there is no version {plan.dataset} of the dataset")
        return version
    if plan.dataset == "none" or (plan.sandbox_weight and not Item.objects.exists()):
        return None
    latest = versions.latest()
    return latest if latest and versions.is_current(latest) else versions.freeze(user, f"For {plan.name}")


@transaction.atomic
def resume(training: Training) -> None:
    """From its last checkpoint."""
    lifecycle.take_back(training)
    if training.state not in (State.FAILED, State.CANCELLED):
        raise Conflict("Only a job that failed or was cancelled can be resumed.")
    training.state, training.error, training.finished_at = State.WAITING, "", None
    training.save()
    _release(training)


@transaction.atomic
def release_those_ready() -> None:
    for training in Training.objects.filter(state=State.WAITING).order_by("id").select_for_update(skip_locked=True):
        _release(training)


def _release(training: Training) -> None:
    version = training.version
    if version and version.state == Version.State.FAILED:
        lifecycle.end(training, State.FAILED, f"its dataset could not be frozen: {version.error}")
    elif not version or (version.state == Version.State.DONE and not Withdrawal.objects.filter(done=False).exists()):
        lifecycle.enqueue(training)


def job_of(training: Training) -> Job:
    """Without its media."""
    plan, version = Plan(**training.plan), training.version
    start = registry.folder_of(training.start_from) if training.start_from else None
    return Job(
        name=str(training),
        output=training.folder,
        recipe=plan.recipe,
        settings=plan.all_settings(),
        start_from=str(start) if start else None,
        datasets=[Mix(folder=version.folder, weight=plan.dataset_weight)] if version else [],
        sandbox_weight=plan.sandbox_weight,
        judge=plan.judge,
        seed=plan.seed,
    )


def progress_of(training: Training) -> list[Progress]:
    with copies.glance(job_of(training).progress_file) as path:
        return read_progress(path)
