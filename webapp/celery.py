"""The Celery app. What only workers need is named in the settings, so that the web process never imports it."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")

app = Celery("vto")
app.config_from_object("django.conf:settings", namespace="CELERY")
