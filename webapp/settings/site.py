"""The site's address, apps and pages."""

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

# Django reads no forwarding header. uvicorn takes the client's address and scheme from them, for trusted proxies only.
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _site.scheme == "https"
SECURE_SSL_HOST = _site.netloc
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # HSTS preloading is hard to undo, so it is for a domain's owner to choose

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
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
    "webapp.storage",
    "webapp.guard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.middleware.protective_headers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.operations.events.Requests",
    "webapp.outages.Outages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "webapp.accounts.access.second_factor_first",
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
NINJA_PAGINATION_MAX_LIMIT = 500
