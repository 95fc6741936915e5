"""The Celery tasks."""

from webapp.celery import app
from webapp.watching import excerpts, faults, webhooks


@app.task
def tick() -> None:
    """All that must happen even when the watcher is dead."""
    faults.note_silent_watcher()
    excerpts.queue_those_due()
    webhooks.deliver_those_due()
    excerpts.sweep()
