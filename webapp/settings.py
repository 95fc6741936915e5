"""Django's and Celery's settings, from VTO_HOME, VTO_URL, DATABASE_URL and REDIS_URL."""

import logging
import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from webapp.secret_key import secret_key

_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent  # a wheel, or a checkout

SITE_URL = os.environ.get("VTO_URL", "http://127.0.0.1:8000").rstrip("/")
REDIS_URL = os.environ.get("REDIS_URL", "redis://127.0.0.1:6379/0")
_site = urlsplit(SITE_URL)

DEBUG = False
SECRET_KEY = secret_key()
ALLOWED_HOSTS = [_site.netloc.removesuffix(f":{_site.port}"), "localhost", "127.0.0.1", "[::1]"]
SITE_ORIGIN = f"{_site.scheme}://{_site.netloc}"
CSRF_TRUSTED_ORIGINS = [SITE_ORIGIN]
SESSION_COOKIE_NAME = "vto_session"
CSRF_COOKIE_NAME = "vto_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _site.scheme == "https"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
    "webapp.accounts",
    "webapp.incidents",
    "webapp.annotations",
    "webapp.datasets",
    "webapp.retraining",
    "webapp.casework",
    "webapp.watching",
    "webapp.evidence",
    "webapp.custody",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {"default": dj_database_url.config(default="postgres:///vto", conn_health_checks=True)}
# A worker may have more threads than this, since none keeps a connection while it computes.
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "cases"

MAX_FORM_BYTES = 2**20
MAX_CHUNK_BYTES = 16 * 2**20
MAX_WHOLE_FILE_BYTES = 2 * 10**9
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_CHUNK_BYTES  # a chunk goes from memory to its file, and is never spooled

CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # With redis-py's default timeout, a socket is dropped as soon as it has been idle for five seconds.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": None, "socket_connect_timeout": 5}]},
    }
}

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
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "ingest"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULE = {
    "recover": {"task": "webapp.incidents.tasks.recover", "schedule": 10, "options": {"expires": 600}},
    "sweep": {"task": "webapp.incidents.tasks.sweep", "schedule": 3600, "options": {"expires": 3600}},
    "annotations": {"task": "webapp.annotations.tasks.tick", "schedule": 30, "options": {"expires": 30}},
    "retraining": {"task": "webapp.retraining.tasks.tick", "schedule": 10, "options": {"expires": 60}},
    "watching": {"task": "webapp.watching.tasks.tick", "schedule": 10, "options": {"expires": 60}},
    "custody": {"task": "webapp.custody.tasks.tick", "schedule": 3600, "options": {"expires": 3600}},
}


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
