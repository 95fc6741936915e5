"""The Celery tasks."""

from webapp.celery import app
from webapp.incidents import jobs, runs, uploads
from webapp.incidents.changes import changing
from webapp.incidents.models import Run
from webapp.incidents.work.perform import perform


@app.task
def work(queue: str) -> None:
    """Do the queue's next job, then go to the back of the line for another."""
    if job := jobs.claim(queue):
        perform(job)
        jobs.wake(queue)


@app.task
def recover() -> None:
    """Wake workers for jobs whose message was lost or whose lease ran out, and stop waiting for stalled uploads."""
    for queue in set(jobs.unclaimed().values_list("queue", flat=True)):
        jobs.wake(queue)
    for case_id in set(Run.objects.filter(state=Run.State.WAITING).values_list("case", flat=True)):
        if runs.ready_to_start(case_id):
            with changing(case_id):
                runs.start_those_ready(case_id)


@app.task
def sweep() -> None:
    uploads.sweep_abandoned()
