"""Reach into a running site, for benchmarks that lay down its rows themselves."""

import os

import django
import psutil

from tests.site import Site, is_site_setting
from webapp.launcher.site_home import published


def attach(site: Site) -> None:
    """Set Django up in this process, on the site's own database."""
    for name in list(filter(is_site_setting, os.environ)):
        del os.environ[name]
    os.environ.update(published(site.home), VTO_HOME=str(site.home), DJANGO_SETTINGS_MODULE="webapp.settings")
    django.setup()


def process_of(site: Site, role: str) -> psutil.Process:
    word = "uvicorn" if role == "web" else f"--queues={role}"
    return next(child for child in psutil.Process(site.process.pid).children() if word in child.cmdline())
