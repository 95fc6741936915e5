"""The Celery tasks."""

from celery import signals

from webapp.celery import app
from webapp.incidents import runs, uploads
from webapp.incidents.changes import changing
from webapp.incidents.models import Run
from webapp.incidents.work.worker import Worker

this_worker = Worker()
signals.worker_ready.connect(lambda **_: this_worker.start_watching(list(app.amqp.queues.consume_from)), weak=False)
signals.worker_shutting_down.connect(lambda **_: this_worker.leave(), weak=False)


@app.task
def work(queue: str) -> None:
    this_worker.work(queue)


@app.task
def recover() -> None:
    """Stop waiting for stalled uploads."""
    for case_id in set(Run.objects.filter(state=Run.State.WAITING).values_list("case", flat=True)):
        if runs.ready_to_start(case_id):
            with changing(case_id):
                runs.start_those_ready(case_id)


@app.task
def sweep() -> None:
    uploads.sweep_abandoned()
