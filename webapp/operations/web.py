"""The web process as `vto serve` starts it: the site's application, which also reports that it is up."""

from webapp import asgi
from webapp.operations import reporting


def application() -> object:
    reporting.keep_reporting("web")
    return asgi.application
