"""What trainings, comparisons and switches share: a row that tells of the work, and a leased job that does it."""

from django.db import transaction
from django.utils import timezone

from webapp.incidents import jobs
from webapp.incidents.changes import Conflict
from webapp.incidents.models import Job
from webapp.retraining.models import Comparison, State, Switch, Training

Work = Training | Comparison | Switch


def _kind(work: Work) -> str:
    return f"retraining.{work._meta.model_name}"


def enqueue(work: Work) -> None:
    """A switch goes to the worker that will run the policy."""
    work.state, work.error, work.finished_at = State.QUEUED, "", None
    work.save()
    if isinstance(work, Switch):
        jobs.enqueue_for(_kind(work), work.pk, "agent")
    else:
        jobs.enqueue_for(_kind(work), work.pk, "training", asker=work.asked_by_id)


def end(work: Work, state: State, error: str = "") -> None:
    work.state, work.error, work.finished_at = state, error, timezone.now()
    work.save()


def take_back(work: Work) -> None:
    """Its worker loses the lease. In a transaction: the job's row first and then this one, as workers take them."""
    its_jobs = Job.objects.filter(kind=_kind(work), subject=str(work.pk))
    its_jobs.delete()
    type(work).objects.select_for_update().filter(pk=work.pk).exists()
    its_jobs.delete()  # whoever held the row may have queued one
    work.refresh_from_db()


@transaction.atomic
def cancel(work: Work) -> None:
    take_back(work)
    if not work.is_open:
        raise Conflict("This has already ended.")
    end(work, State.CANCELLED)
