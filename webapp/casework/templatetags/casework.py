"""Real times, lengths and sightings on pages."""

import json
from datetime import datetime
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django import template
from django.urls import reverse
from django.utils.html import format_html

from analysis.clocks.clock import instants, written
from tool_runtime.search.rank import Hit
from webapp.casework import clocks
from webapp.casework.folders import NOT_FOOTAGE
from webapp.casework.models import Recording, Search, Sighting
from webapp.incidents.models import File

register = template.Library()
register.filter("recording", clocks.recording_of)
register.simple_tag(lambda: NOT_FOOTAGE, name="not_footage")


@register.simple_tag
def clock_time(file: File | None, seconds: float) -> str:
    """In the camera's zone, and not the reader's. Nothing for a file without a clock."""
    clock = clocks.clock_of(file) if file else None
    return format_html('<span class="time">{}</span>', clock.text(seconds)) if clock else ""


@register.filter
def length_of_time(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "min"), (0 if hours else rest, "s")]
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count) or "0 s"


@register.filter
def typed_start(recording: Recording) -> str:
    """As an analyst would type it: with an offset only in the hour that comes twice."""
    if recording.started_at is None:
        return ""
    zone = ZoneInfo(recording.zone)
    start = recording.started_at.astimezone(zone)
    wall = start.replace(tzinfo=None)
    return (start if len(instants(wall, zone)) > 1 else wall).isoformat(" ")


@register.filter
def choice_text(start: str, zone: str) -> str:
    moment = datetime.fromisoformat(start)
    return written(moment.astimezone(ZoneInfo(zone)) if zone and moment.tzinfo else moment)


@register.filter
def as_finding(moment: Hit | Sighting | Search) -> dict[str, object]:
    """For the tags that draw findings."""
    times_s = dict.fromkeys(("start_s", "end_s", "at_s"), moment.at_s)
    return {"label": "", "score": 0, "media": "", "box": moment.box, **times_s}


@register.simple_tag
def player_address(file: File, moment: Hit | Sighting | Search) -> str:
    place = {"file": file.pk, "at": moment.at_s} | ({"box": json.dumps(moment.box)} if moment.box else {})
    return f"{reverse('case', args=[file.case_id])}?{urlencode(place)}"
