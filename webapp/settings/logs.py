"""What is logged and counted, and who may read the counts."""

import logging
import os


def _is_not_about_health(record: logging.LogRecord) -> bool:
    """A site that is starting answers 503 many times, and that is no fault."""
    return record.getMessage() != "Service Unavailable: /healthz"


METRICS_TOKEN = os.environ.get("VTO_METRICS_TOKEN", "")

_level = "INFO" if "VTO_ROLE" in os.environ else "WARNING"  # a command in a terminal shows only trouble
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"class": "webapp.logs.JsonLines"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "json", "level": _level},
        "tally": {"class": "webapp.operations.tally.Counting"},
    },
    "root": {"handlers": ["console", "tally"], "level": "WARNING"},
    "filters": {"not_health": {"()": "django.utils.log.CallbackFilter", "callback": _is_not_about_health}},
    "loggers": {
        "django.request": {"level": "ERROR", "filters": ["not_health"]},
        "uvicorn": {"level": "WARNING", "propagate": True},  # below this it names paths, which may be secrets
        "webapp": {"level": "INFO"},
        "tool_runtime": {"level": "INFO"},
    },
}
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
