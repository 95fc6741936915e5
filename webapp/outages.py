"""Faults of the site that pass: a full disk, or a service that is away. Work waits them out, and requests say so."""

import errno
import logging
import os

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from psycopg.errors import ProgramLimitExceeded

from tool_runtime.errors import MediaError, Unavailable, is_disk_full

DISK_FULL = "the server's disk is full"
NO_DATABASE = "the database cannot be used"
RETRY_AFTER_S = 5
logger = logging.getLogger(__name__)


def outage_behind(error: Exception) -> str | None:
    """In words for the user."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, MediaError):
        return None
    # Of a subprocess there are only its last words, and it may have removed what filled the disk.
    if os.strerror(errno.ENOSPC) in str(error):
        return DISK_FULL
    if isinstance(error.__cause__, ProgramLimitExceeded):  # Postgres will refuse the same row however long we wait
        return None
    return NO_DATABASE if isinstance(error, OperationalError | InterfaceError) else None


class Outages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """No template, since every page asks the database who is signed in."""
        if isinstance(error, Http404 | PermissionDenied) or not (outage := outage_behind(error)):
            return None
        logger.warning("A request failed, since %s: %r", outage, error)
        detail = f"{outage[0].upper()}{outage[1:]}. Try again later, or tell an admin."
        status, headers = 507 if outage == DISK_FULL else 503, {"Retry-After": str(RETRY_AFTER_S)}
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": detail}, status=status, headers=headers)
        if request.method == "GET":
            headers["Refresh"] = str(RETRY_AFTER_S)
        return HttpResponse(detail, "text/plain; charset=utf-8", status, headers=headers)
