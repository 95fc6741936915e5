"""The admin's form. It only gathers a `SourceIn`: the checks are in `sources`."""

from typing import Any

import pydantic
from django import forms

from analysis.clocks.clock import zone_names
from tool_runtime.live.orders import DAYS
from webapp.accounts.models import CASE_ROLES, User
from webapp.watching.models import Source
from webapp.watching.sources import OPEN_QUESTION, SourceIn

HOURS = ("days", "start", "end", "zone")


class _NeverShown(forms.TextInput):
    def format_value(self, value: object) -> None:
        return None


def _secret(label: str, help_text: str = "") -> forms.CharField:
    widget = _NeverShown({"autocomplete": "off", "spellcheck": "false"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


def _time(label: str) -> forms.TimeField:
    return forms.TimeField(label=label, required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))


class SourceForm(forms.Form):
    name = forms.CharField(max_length=Source.MAX_NAME_CHARS)
    address = _secret(
        "Address or folder", "rtsp://host/path, https://host/live.m3u8, or the full path of a folder on the server."
    )
    username = _secret("Camera's user name")
    password = forms.CharField(
        label="Camera's password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    any_certificate = forms.BooleanField(
        label="Accept any TLS certificate, though an impostor could then pass for the camera", required=False
    )
    question = forms.CharField(
        label="Standing question",
        initial=OPEN_QUESTION,
        help_text="It decides what raises an alert, and is then asked of the footage. An open one covers every hazard.",
    )
    recipients = forms.MultipleChoiceField(label="Who gets its alerts and cases", widget=forms.CheckboxSelectMultiple)
    areas = forms.JSONField(required=False, widget=forms.HiddenInput)
    has_hours = forms.BooleanField(label="Judge only at certain hours", required=False)
    days = forms.TypedMultipleChoiceField(
        choices=list(enumerate(DAYS)),
        coerce=int,
        required=False,
        initial=list(range(len(DAYS))),
        widget=forms.CheckboxSelectMultiple,
    )
    start = _time("From")
    end = _time("Until")
    zone = forms.ChoiceField(
        label="Time zone",
        required=False,
        choices=lambda: [(zone, zone) for zone in ("", *zone_names())],
    )
    webhook = _secret("Webhook", "Optional. Each alert is posted there, signed with a secret that you are shown once.")
    remove_webhook = forms.BooleanField(label="Remove the webhook", required=False)

    def __init__(self, data: Any, source: Source, user: User) -> None:
        initial: dict[str, object] = {"recipients": [user.username]}
        if source.place:
            initial = {"name": source.name, "question": source.question, "areas": source.stored_areas}
            initial["any_certificate"] = source.any_certificate
            initial["recipients"] = [each.username for each in source.recipients.all()]
        if hours := source.hours:
            initial |= {"has_hours": True, "days": list(hours.days), "start": hours.start, "end": hours.end}
            initial["zone"] = str(hours.zone)
        super().__init__(data, initial=initial)
        names = User.objects.filter(is_active=True, role__in=CASE_ROLES).order_by("username")
        self.fields["recipients"].choices = [(each.username, each.username) for each in names]  # type: ignore[attr-defined]
        for name, kept in (("address", source.place), ("webhook", source.webhook_host)):
            if kept:
                self.fields[name].widget.attrs["placeholder"] = f"{kept} (leave empty to keep it)"

    def clean(self) -> None:
        typed = self.cleaned_data
        if self.errors:
            return
        if typed["has_hours"] and any(typed[name] in (None, "", []) for name in HOURS):
            raise forms.ValidationError("For hours, choose the days, both times and the time zone.")
        try:
            self.given = SourceIn.model_validate(
                {name: typed[name] for name in ("name", "address", "username", "password", "question", "recipients")}
                | {
                    "any_certificate": typed["any_certificate"],
                    "areas": typed["areas"] or {},
                    "hours": {name: typed[name] for name in HOURS} if typed["has_hours"] else None,
                    "webhook": "" if typed["remove_webhook"] else typed["webhook"] or None,
                }
            )
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            raise forms.ValidationError(f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}.") from None
