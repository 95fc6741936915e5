"""The Celery tasks."""

from webapp.celery import app


@app.task
def tick() -> None:
    pass
