"""The Celery tasks."""

from webapp.celery import app
from webapp.retraining import schedules, trainings


@app.task
def tick() -> None:
    schedules.start_those_due()
    trainings.release_those_ready()
