"""The job that finishes a deletion whose process died."""

from webapp.custody import erasure
from webapp.custody.models import Erasure
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import Handler


def erase(job: Job) -> None:
    for order in Erasure.objects.filter(pk=int(job.subject), done=False):
        erasure.carry_out(order)
    with jobs.finishing(job):
        pass


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    """The order stays, and `tasks.tick` tries it again."""


HANDLERS = {"erase": Handler(erase, give_up)}
