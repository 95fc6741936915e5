"""The Celery tasks."""

from webapp.annotations.cases import draw_all
from webapp.celery import app


@app.task
def tick() -> None:
    draw_all()
