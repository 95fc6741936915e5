"""The site's address, apps and pages, and how people sign in."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from webapp.secret_key import secret_key

_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parent  # a wheel, or a checkout

SITE_URL = os.environ.get("VTO_URL", "http://127.0.0.1:8000").rstrip("/")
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
    "webapp.operations",
    "webapp.guard",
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
    "webapp.guard.rate.RequestRate",
    "webapp.guard.storable.StorableForms",
    "webapp.guard.downloads.RecheckDownloads",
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

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "cases"
