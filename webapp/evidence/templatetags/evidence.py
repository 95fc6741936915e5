"""Filters for the pages of findings."""

from django import template

from analysis.clocks.clock import written
from webapp.evidence.findings import CaseFinding
from webapp.incidents.clock import clock_text

register = template.Library()
register.filter("written", written)


@register.filter
def as_reported(finding: CaseFinding) -> dict[str, object]:
    """In the shape that a report's own tags take."""
    return {**finding.model_dump(), "media": finding.file, "score": 0}


@register.filter
def exact(seconds: float) -> str:
    """For a field, which must give back the very same second when it is left as it is."""
    whole, _, fraction = f"{seconds:.6f}".partition(".")
    return f"{clock_text(int(whole))[:-1]}{fraction.rstrip('0') or '0'}"
