"""Postgres and Redis, and the task queues on them."""

import os

import dj_database_url
from psycopg_pool import ConnectionPool

REDIS_URL = os.environ.get("REDIS_URL", "redis://127.0.0.1:6379/0")

DATABASES = {"default": dj_database_url.config(default="postgres:///vto", engine="webapp.database")}
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
    "min_size": 1,
    "max_size": 16,  # a worker may have more threads, since none keeps a connection while it computes
    # Left alone, the pool would double its pauses for five minutes, and be as late to find Postgres back.
    "reconnect_timeout": 2,
    "reconnect_failed": ConnectionPool.check,
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LEASE_S = float(os.environ.get("VTO_LEASE_S") or 30)
"""How soon a dead worker's job is taken over. Heartbeats, and the search for work that was missed, keep step."""
HANG_LIMIT_S = float(os.environ.get("VTO_HANG_LIMIT_S") or 1800)
"""How long a job may give no sign of life."""

CELERY_BROKER_URL = REDIS_URL
CELERY_IMPORTS = [
    "webapp.incidents.tasks",
    "webapp.annotations.tasks",
    "webapp.retraining.tasks",
    "webapp.watching.tasks",
    "webapp.custody.tasks",
    "webapp.warm_start",
]
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# Otherwise each acknowledgement goes to Redis. Those that fail while it restarts keep their places in the prefetch
# window, and a worker whose window is full of them never reads again. No message of ours needs to be delivered anew.
CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "ingest"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULE = {
    "recover": {"task": "webapp.incidents.tasks.recover", "schedule": LEASE_S / 3, "options": {"expires": 600}},
    "sweep": {"task": "webapp.incidents.tasks.sweep", "schedule": 3600, "options": {"expires": 3600}},
    "annotations": {"task": "webapp.annotations.tasks.tick", "schedule": 30, "options": {"expires": 30}},
    "retraining": {"task": "webapp.retraining.tasks.tick", "schedule": 10, "options": {"expires": 60}},
    "watching": {"task": "webapp.watching.tasks.tick", "schedule": 10, "options": {"expires": 60}},
    "custody": {"task": "webapp.custody.tasks.tick", "schedule": 3600, "options": {"expires": 3600}},
}
