"""Filters and tags for steps and reports."""

import json
from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from tool_runtime.results import Finding
from tool_runtime.tools.base import Arguments
from webapp.casework.clocks import recording_of
from webapp.incidents.clock import clock_text, span_text
from webapp.incidents.drawing import shapes
from webapp.incidents.models import File
from webapp.incidents.text import split_at_leftward

register = template.Library()
register.filter("clock", clock_text)


@register.filter
def span(stretch: Mapping[str, float]) -> str:
    """Nothing for a picture, or for a file whose length is not known."""
    return span_text(stretch["start_s"], stretch["end_s"]) if stretch["end_s"] else ""


@register.filter
def named(files: Mapping[str, File], name: str) -> File | None:
    return files.get(name)


@register.filter
def isolating(text: str, files: Mapping[str, File]) -> str:
    """Our own sentences, with each right-to-left name of a file or camera kept to itself."""
    parts = split_at_leftward(
        text, (name for file in files.values() for name in (file.name, recording_of(file).camera))
    )
    return format_html_join("", "{}", ((format_html("<bdi>{}</bdi>", p) if n % 2 else p,) for n, p in enumerate(parts)))


@register.filter
def arguments(given: Mapping[str, object]) -> list[tuple[str, str]]:
    """In the order that tools declare them, since Postgres does not keep the order of keys."""
    ordered = {name: given[name] for name in Arguments.model_fields if name in given} | dict(given)
    return [(name, _written(value)) for name, value in ordered.items()]


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).removesuffix(".0")


@register.filter
def status_of(result: Mapping[str, Any]) -> str:
    return "hazard" if any(finding.get("hazard") for finding in result["findings"]) else str(result["status"])


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value)


@register.simple_tag
def badge(kind: str) -> str:
    """The one place where a verdict, status or state gets its look."""
    return format_html(
        '<span class="badge {}">{}</span>', kind, "found" if kind == "hazard" else kind.replace("_", " ")
    )


@register.simple_tag
def cites(finding: Finding | Mapping[str, Any], file: File | None) -> str:
    """The attributes that make an element show a finding in the player."""
    if file is None:
        return ""
    found = Finding.model_validate(finding)
    label = found.label if found.count is None else f"{found.label}: {found.count}"
    cited = {"file": str(file.pk), "at": found.at_s, "label": label, "hazard": bool(found.hazard)}
    return format_html(
        'data-cite="{}"', json.dumps({**cited, "boxes": shapes.boxes(found), "skeleton": shapes.skeleton(found)})
    )
