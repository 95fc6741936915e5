"""Sources and sightings for the tests of watching."""

import io
import time
from functools import cache

from PIL import Image

from tests import footage
from tests.webapp.people import Person
from tool_runtime.live.reports import Seen, Sighting
from webapp.watching.models import Source

ADDRESS = "rtsp://127.0.0.1:8554/yard?token=t0ken"
"""No test connects to it."""


def add(admin: Person, *recipients: Person, **more: object) -> Source:
    names = [person.user.username for person in recipients or (admin,)]
    response = admin.send("/live/sources", **{"name": "Yard", "address": ADDRESS, "recipients": names} | more)
    assert response.status_code == 201, response.content
    return Source.objects.get(pk=response.json()["source"]["id"])


@cache
def _jpeg() -> bytes:
    Image.fromarray(footage.people_frame()).save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def seen(kind: str = "fire", label: str = "", *, after_s: float = 0, zone: str = "") -> Seen:
    at = time.time() + after_s
    return Seen(Sighting(kind, label or kind, 0.9, "it looks so", zone), at, at, _jpeg())
