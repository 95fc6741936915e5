"""Real times and lengths on pages."""

from django import template
from django.utils.html import format_html

from webapp.casework import clocks
from webapp.incidents.models import File

register = template.Library()
register.filter("recording", clocks.recording_of)


@register.simple_tag
def clock_time(file: File | None, seconds: float) -> str:
    """In the camera's zone, and not the reader's. Nothing for a file without a clock."""
    clock = clocks.clock_of(file) if file else None
    return format_html('<span class="time">{}</span>', clock.text(seconds)) if clock else ""


@register.filter
def length(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "min"), (0 if hours else rest, "s")]
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count) or "0 s"
