"""What is logged, and how."""

import logging


def _is_not_about_health(record: logging.LogRecord) -> bool:
    """A site that is starting answers 503 many times, and that is no fault."""
    return record.getMessage() != "Service Unavailable: /healthz"


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "webapp.logs.WithoutSecrets", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "filters": {"not_health": {"()": "django.utils.log.CallbackFilter", "callback": _is_not_about_health}},
    "loggers": {"django.request": {"level": "ERROR", "filters": ["not_health"]}},
}
