"""A rule as a form. `Rule` holds the limits, and its complaints are put beside the fields."""

from typing import Any

from django import forms
from pydantic import ValidationError

from tool_runtime.anomaly.rules import Rule


class Lines(forms.CharField):
    """A phrase on each line."""

    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **options)

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: object) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).splitlines())))


class RuleForm(forms.Form):
    kind = forms.CharField(label="Kind of event", help_text="The label of a finding, such as “fence climbing”.")
    check = forms.CharField(
        required=False,
        empty_value=None,
        label="What to check",
        help_text="For a vision-language model, where the site has one.",
    )
    signs = Lines(
        5,
        label="What it looks like",
        help_text="One caption a line, as under a photograph of it: “a person climbing a fence”.",
        error_messages={"required": "Give at least one caption."},
    )
    calm = Lines(
        5,
        required=False,
        label="Harmless look-alikes",
        help_text="One caption a line: “a person walking past a fence”. These quieten every rule, not only this one.",
    )
    places = Lines(4, required=False, help_text="Where it can happen, one a line. Leave empty for anywhere.")
    also_called = Lines(4, required=False, help_text="Other names that a question may use, one a line.")
    threshold = forms.FloatField(
        initial=Rule.model_fields["threshold"].default,
        help_text="How far a caption must beat every harmless one. Higher gives fewer false alarms, and misses more.",
    )
    zoom_weight = forms.FloatField(
        initial=Rule.model_fields["zoom_weight"].default,
        label="Weight of the close view",
        help_text="From 0 to 1: what a close view of the movement counts for, against the whole picture.",
    )
    enabled = forms.BooleanField(required=False, initial=True, label="Switched on")

    def rule(self) -> Rule | None:
        """None if the form has errors, which it then shows."""
        if not self.is_valid():
            return None
        if both := set(map(str.lower, self.cleaned_data["signs"])) & set(map(str.lower, self.cleaned_data["calm"])):
            self.add_error("calm", f"“{min(both)}” is also what the event looks like, so it could never be found.")
            return None
        try:
            return Rule.model_validate(self.cleaned_data)
        except ValidationError as error:
            for fault in error.errors():
                name, *line = fault["loc"]
                if not self.has_error(str(name)):
                    where = f"Line {int(line[0]) + 1}: " if line else ""
                    self.add_error(str(name), where + _plainly(fault["type"], fault.get("ctx", {}), fault["msg"]))
            return None


def _plainly(kind: str, limits: dict[str, Any], otherwise: str) -> str:
    wordings = {
        "string_too_long": "Use at most {max_length} characters.",
        "too_long": "Give at most {max_length} lines.",
        "greater_than_equal": "Give {ge:g} or more.",
        "less_than_equal": "Give {le:g} or less.",
    }
    return wordings[kind].format(**limits) if kind in wordings else otherwise
