"""The Celery tasks."""

from webapp.celery import app
from webapp.custody import erasure, retention


@app.task
def tick() -> None:
    erasure.repeat_all()
    retention.enforce()
