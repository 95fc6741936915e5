from django import template
from pydantic import JsonValue

from analysis.wording import quoted
from webapp.retraining import registry

register = template.Library()
register.simple_tag(registry.choices, name="policy_choices")


@register.filter
def arguments(given: dict[str, JsonValue]) -> str:
    """The file and the times first, whatever the store did to their order."""
    first = [key for key in ("media", "start_s", "end_s") if key in given]
    return " ".join(f"{key}={quoted(given[key])}" for key in dict.fromkeys([*first, *given]))


@register.filter
def percent(share: object) -> str:
    return f"{share:.1%}" if isinstance(share, int | float) else "–"


@register.filter
def points(difference: float) -> str:
    return f"{100 * difference:+.1f}"


@register.filter
def figure(value: float) -> str:
    return f"{value:.3g}"


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
