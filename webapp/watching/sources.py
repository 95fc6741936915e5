"""Add, change, pause and delete sources: one set of checks for the form and the API."""

import os
from pathlib import Path

from django.db import IntegrityError, transaction
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from analysis.limits import check_question
from tool_runtime.errors import InputError
from tool_runtime.home import home
from tool_runtime.live import address
from tool_runtime.live.orders import Areas, Hours
from webapp import vault
from webapp.accounts.models import CASE_ROLES, User
from webapp.custody import log
from webapp.storage.store import is_shared
from webapp.watching import faults, webhooks
from webapp.watching.changes import announce
from webapp.watching.models import Source

MOST_SOURCES = 32
OPEN_QUESTION = "Is anything wrong here?"
PLAIN = r"^\P{Cc}*$"


class SourceIn(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    name: str = Field(max_length=Source.MAX_NAME_CHARS, pattern=PLAIN)
    address: str = Field("", repr=False, description="RTSP, HLS or a folder's path. Empty keeps the present one.")
    username: str = Field("", repr=False, max_length=200)
    password: str = Field("", repr=False, max_length=200)
    any_certificate: bool = Field(False, description="Do not check the camera's TLS certificate")
    question: str = OPEN_QUESTION
    recipients: list[str] = Field(max_length=200, description="The usernames of those who get its alerts and cases")
    areas: Areas = Areas()
    hours: Hours | None = None
    webhook: str | None = Field(None, repr=False, description='Null keeps the present one, and "" removes it')


def save(source: Source, given: SourceIn, user: User) -> str:
    """Returns the signing secret of a new webhook, which is never shown again."""
    is_new = source._state.adding
    if is_new and Source.objects.count() >= MOST_SOURCES:
        raise InputError(f"there are already {MOST_SOURCES} cameras and folders, which is the limit")
    if not given.name.strip():
        raise InputError("it needs a name")
    check_question(given.question)
    recipients = list(User.objects.filter(is_active=True, role__in=CASE_ROLES))
    recipients = [each for each in recipients if each.username in given.recipients]
    if not recipients or len(recipients) != len(set(given.recipients)):
        raise InputError("choose who gets its alerts: one or more active analysts or admins")

    before = _orders(source)
    source.name, source.question = given.name.strip(), given.question.strip()
    source.stored_areas = given.areas.model_dump(mode="json")
    source.stored_hours = given.hours and given.hours.model_dump(mode="json")
    source.any_certificate = given.any_certificate
    _place(source, given)
    secret = _hook(source, given.webhook)
    if _orders(source) != before:
        source.changed_at, source.status, source.reading = timezone.now(), {}, {}
    try:
        with transaction.atomic():
            source.save()
            source.recipients.set(recipients)
            _changed(source, user, "added" if is_new else "changed")
    except IntegrityError:
        raise InputError(f"there is already a camera or folder named {source.name}") from None
    return secret


@transaction.atomic
def set_enabled(source: Source, is_enabled: bool, user: User) -> None:
    anew = {"is_enabled": is_enabled, "changed_at": timezone.now(), "reported_at": None, "status": {}}
    if Source.objects.filter(pk=source.pk, is_enabled=not is_enabled).update(**anew):
        faults.end(source)
        _changed(source, user, "resumed" if is_enabled else "paused")
    source.refresh_from_db()


@transaction.atomic
def delete(source: Source, user: User) -> None:
    """Its cases stay, with their alerts."""
    source.alerts.filter(case=None).delete()
    source.alerts.filter(is_fault=True, ended_at=None).update(ended_at=timezone.now())
    source.delete()
    _changed(source, user, "deleted")


def _changed(source: Source, user: User, how: str) -> None:
    announce()
    log.record(user, "camera", None, camera=source.name, how=how)


def _orders(source: Source) -> tuple[object, ...]:
    return source.place, source.sealed_address, source.any_certificate, source.question, source.areas, source.hours


def _place(source: Source, given: SourceIn) -> None:
    """A new address never inherits the old one's password."""
    typed = given.address.strip()
    if given.password and not given.username:
        raise InputError("give the user name with the password")
    if typed.startswith("/"):
        source.place, source.sealed_address = str(_folder(typed)), ""
    elif typed or (given.username and source.sealed_address):
        whole = address.with_login(typed or vault.unseal(source.sealed_address), given.username, given.password)
        source.place, source.sealed_address = address.public_part(whole), vault.seal(whole)
    elif not source.place:
        raise InputError("give a stream's address, or the full path of a folder on the server")


def _folder(typed: str) -> Path:
    """With a bucket it lies on the watcher's machine, which does the checking."""
    return Path(os.path.normpath(typed)) if is_shared() and typed.isprintable() else checked_folder(typed)


def checked_folder(typed: str) -> Path:
    if not (typed.isprintable() and os.access(typed, os.R_OK | os.X_OK) and Path(typed).is_dir()):
        raise InputError("the server has no folder at that path that it may read")
    folder, own = Path(typed).resolve(), home().resolve()
    if folder.is_relative_to(own) or own.is_relative_to(folder):
        raise InputError("a watched folder may neither hold the site's own data nor lie within it")
    return folder


def _hook(source: Source, typed: str | None) -> str:
    if typed is None:
        return ""
    if not (typed := typed.strip()):
        source.webhook_host = source.sealed_webhook = source.sealed_webhook_secret = ""
        return ""
    try:
        address.checked(typed, ("https", "http"))
    except InputError as error:
        raise InputError(f"for the webhook, {error}") from None
    secret = webhooks.new_secret()
    source.webhook_host = address.public_part(typed)
    source.sealed_webhook, source.sealed_webhook_secret = vault.seal(typed), vault.seal(secret)
    return secret
