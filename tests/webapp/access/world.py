"""A filled site with one person for each `Who`, and a second case that belongs to none of them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from django.conf import settings
from django.db import connection, connections, transaction
from django.test import Client

from tests import footage
from tests.webapp.access.rules import Who
from tests.webapp.filled import BOX, Filled, fill, lived_in
from tool_runtime.anomaly.rules import shipped_rules
from webapp.accounts.adapters import SIGNED_IN_AT
from webapp.accounts.models import ApiToken, Link, User
from webapp.casework.models import Search
from webapp.evidence import exports
from webapp.evidence.findings import id_of
from webapp.evidence.models import DrawnBox, Export
from webapp.incidents.models import Case
from webapp.rules.store import key_of
from webapp.watching.models import Source

SECRET = "zanzibar"
"""It is in every text of the stranger's case, and nowhere else."""
NUMBERED = ("datasets", "schedules", "training", "comparisons/", "policies")
Ids = dict[str, Any]


@dataclass(frozen=True)
class Caller:
    who: Who
    cookie: str
    token: str

    def headers(self, by_token: bool) -> dict[str, str]:
        if self.who == Who.ANONYMOUS:
            return {}
        return {"authorization": f"Bearer {self.token}"} if by_token else {"cookie": self.cookie}


@dataclass(frozen=True)
class World:
    site: Filled
    callers: dict[Who, Caller]
    own: Ids
    """What each placeholder of a route stands for."""
    foreign: Ids
    """The same, in the stranger's case."""

    def ids_for(self, route: str) -> Ids:
        site = self.site
        rows = (site.version, site.schedule, site.training, site.comparison, site.policy)
        number = next((row.pk for word, row in zip(NUMBERED, rows, strict=True) if word in route), 1)
        return self.own | {"number": number}


def build() -> World:
    site = fill()
    users = {Who.OWNER: site.owner, Who.MEMBER_ADMIN: site.admin, Who.HOLDER: site.author}
    for who in Who:
        name = (who.name or "").lower()
        if who not in users:
            users[who] = User.objects.create(username=name, role=name.partition("_")[2] or "admin")
        if name.startswith(("member", "disabled")):
            site.case.members.add(users[who])
    callers = {who: _caller(who, user) for who, user in users.items()}
    User.objects.filter(pk=users[Who.DISABLED].pk).update(is_active=False)  # behind the back of the clean-up
    site.source.picture.parent.mkdir(parents=True, exist_ok=True)
    footage.people_picture(site.source.picture)
    own = _ids(site.case, site.source, site.search, site.export, site.box) | {
        "item_id": site.item.pk,
        "observation_id": site.item.observations.earliest("pk").pk,
        "user_id": users[Who.MEMBER_ANALYST].pk,
        "token_id": site.owner.tokens.earliest("pk").pk,
        "link_id": Link.objects.get().pk,
        "secret": Link.issue(Link.Purpose.INVITE, role="analyst").split("/")[-2],
        "key": key_of(shipped_rules()[0]),
        "name": "more.mp4",
        "tool": "browse",
        "place": 0,
        "pk": 1,
    }
    return World(site, callers, own, _strangers_case())


@contextmanager
def undone() -> Iterator[None]:
    """Whatever a request changes is rolled back, so nothing that waits for a commit is sent, started or erased."""
    with patch.object(connections["default"], "close"), transaction.atomic():
        yield
        transaction.set_rollback(True)
    assert not connection.needs_rollback


def _caller(who: Who, user: User) -> Caller:
    client = Client()
    client.force_login(user)
    session = client.session
    session[SIGNED_IN_AT] = time.time() + 86400  # some pages ask for a recent sign-in
    session.save()
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
    return Caller(who, cookie, ApiToken.issue(user, "walk"))


def _strangers_case() -> Ids:
    stranger = User.objects.create(username="stranger")
    source = Source.objects.create(name="Roof", place="rtsp://127.0.0.1:8554", is_enabled=False)
    source.recipients.add(stranger)
    case = lived_in(SECRET, [stranger], source, 1, 1)
    case.runs.update(question=SECRET, answer=SECRET)
    case.review_items.update(question=SECRET, withdrawn=True)
    case.subjects.update(name=SECRET)
    case.reviews.update(note=SECRET)
    case.alerts.update(reason=SECRET, labels=[SECRET])
    search = Search.objects.create(user=stranger, case=case, kind="words", text=SECRET, error=SECRET)
    export = exports.begin(case, stranger, Export.Kind.PDF, redacted=False, remarks=SECRET)
    box = DrawnBox.objects.create(file=case.files.get(), mark={"kind": "blur", "box": BOX, "start_s": 0, "end_s": 1})
    case.files.update(name=f"{SECRET}.mp4")
    item = case.review_items.get()
    return _ids(case, source, search, export, box) | {"item_id": item.pk, "observation_id": item.observations.get().pk}


def _ids(case: Case, source: Source, search: Search, export: Export, box: DrawnBox) -> Ids:
    file, run = case.files.earliest("created_at"), case.runs.earliest("created_at")
    rows = {"case": case, "file": file, "run": run, "subject": case.subjects.get(), "sighting": file.sightings.get()}
    rows |= {"search": search, "export": export, "box": box, "source": source, "alert": case.alerts.get()}
    return {f"{name}_id": row.pk for name, row in rows.items()} | {"finding_id": id_of(run, 0)}
