"""A worker loads the models of its queues before it takes work or counts as healthy."""

import logging

from celery import signals

from tool_runtime.models.warm import warm_up
from tool_runtime.search import queries
from webapp.celery import app
from webapp.operations import reporting
from webapp.retraining.serving import warm_in_service

logger = logging.getLogger(__name__)


def _warm(queue: str) -> None:
    if queue == "ingest":
        warm_up(["embedder"])
    elif queue == "agent":
        warm_up()
        warm_in_service()
    elif queue == "search":
        queries.warm_up()


def _worker_ready(**_: object) -> None:
    for queue in app.amqp.queues.consume_from:
        reporting.keep_reporting(queue, "loading")
        try:
            _warm(queue)
        except Exception:
            logger.exception("The %s worker could not load its models", queue)
            reporting.keep_reporting(queue, "failed")
        else:
            reporting.keep_reporting(queue)


signals.worker_ready.connect(_worker_ready)
