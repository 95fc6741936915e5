"""For each route, a request that is good in every way, so that only who sends it can be the reason to refuse it."""

from collections.abc import Callable
from typing import Any

from django.utils import timezone

from tests.webapp.cameras import ADDRESS
from tests.webapp.filled import BOX, Filled
from tests.webapp.people import FIRE
from webapp.annotations.models import Item
from webapp.custody.models import Hold
from webapp.evidence.models import Export
from webapp.evidence.plan import Plan
from webapp.incidents.models import File, Run
from webapp.retraining.models import Comparison, Switch, Training

_WHERE = {"at_s": 1.5, "box": BOX}
_SOURCE = {"name": "Gate", "address": ADDRESS, "recipients": ["owner"]}
_VERSION = {"version": 0}

QUERIES = {
    "/cases/{case_id}/": "run={run_id}",
    "/files/{file_id}/frame": "at=0&side=64",
    "/files/{file_id}/crop": "at=0&box=0,0,64,64",
    "/review/files/{file_id}/frame": "at=0&side=64",
    "/review/files/{file_id}/crop": "at=0&box=0,0,64,64",
    "/review/items/{item_id}/view": "path=0",
    "/api/files/{file_id}": "offset=0",
    "/api/files/{file_id}/step": "at=0",
    "/api/searches": "wait_s=0",
}
FORM = {"title": "Dock", "role": "analyst", "name": "script", "user": "{user_id}"}
"""What every page is posted."""
BODIES: dict[str, Any] = {
    "POST /api/cases": {"title": "Dock"},
    "POST /api/cases/{case_id}/files": {"name": "more.mp4", "size_bytes": 10},
    "POST /api/cases/{case_id}/runs": {"question": FIRE, "follows": "{run_id}", "files": ["{file_id}"]},
    "POST /api/cases/{case_id}/calls": {"tool": "browse", "input": {"media": "yard.mp4"}, "follows": "{run_id}"},
    "POST /api/files/{file_id}/clock": {"camera": "Yard", "start": None, "zone": "UTC"},
    "POST /api/searches": {"like": {"file": "{file_id}", **_WHERE}, "case": "{case_id}", "subject": "{subject_id}"},
    "POST /api/searches/{search_id}/pins": {"file_id": "{file_id}", "subject": "{subject_id}", **_WHERE},
    "POST /api/cases/{case_id}/subjects": {"name": "Van"},
    "PATCH /api/subjects/{subject_id}": {"name": "Van"},
    "POST /api/subjects/{subject_id}/sightings": {"file": "{file_id}", **_WHERE},
    "PATCH /api/sightings/{sighting_id}": {"state": "confirmed"},
    "POST /api/cases/{case_id}/findings": {"file_id": "{file_id}", "label": "door", "start_s": 0, "end_s": 1},
    "POST /api/cases/{case_id}/redaction": {"subjects": ["{subject_id}"]},
    "POST /api/cases/{case_id}/redaction/boxes": {"file_id": "{file_id}", "kind": "blur", "box": BOX, "start_s": 0},
    "POST /api/cases/{case_id}/exports": {"kind": "pdf"},
    "POST /api/cases/{case_id}/hold": {"reason": "A court asked"},
    "POST /api/custody/retention": {"days": None},
    "POST /api/review/items": {"case": "{case_id}", "files": ["{file_id}"], "questions": [FIRE]},
    "POST /api/review/items/{item_id}/edits": {**_VERSION, "edit": {"op": "verdict", "verdict": "clear"}},
    "POST /api/review/items/{item_id}/submit": {**_VERSION, "leave_open": True},
    "POST /api/review/items/{item_id}/approve": _VERSION,
    "POST /api/review/items/{item_id}/return": {**_VERSION, "note": "Look again"},
    "POST /api/live/sources": _SOURCE,
    "PUT /api/live/sources/{source_id}": _SOURCE,
    "POST /api/policies": {"name": "served", "spec": "http://127.0.0.1:8554/v1"},
    "POST /api/policies/{number}/promote": {"reason": "To try it"},
    "PATCH /api/training/schedules/{number}": {"enabled": False},
    "POST /api/training/schedules": {"every": "day"},
}
"""Any other API route is sent an empty object. No worker runs, so nothing connects to an address."""
UNMET = {
    "PAGE /healthz": '"ok":',
    "PATCH /api/files/{file_id}": "is no longer being uploaded",
    "POST /api/searches/{search_id}/pins": "not one of this search's results",
    "PUT /api/datasets/pool": "Nothing was imported",
    "PATCH /api/datasets/pool": "Nothing was imported",
}
"""Where no good request is to be had cheaply: what only someone who was let in is told."""
ABSENT = {
    "PAGE /sign-in/oidc/",
    "PAGE /sign-in/oidc/callback/",
    "PAGE /account/identity/",
    "PAGE /account/factors/app/remove/",
    "PAGE /account/factors/keys/{pk}/remove/",
    "PAGE /account/factors/codes/",
}
"""The site has no provider and no one has a second factor, so whoever is let in finds nothing there."""


def _file(**fields: object) -> Callable[[Filled], object]:
    return lambda site: File.objects.filter(pk=site.file.pk).update(**fields)


def _item(**fields: object) -> Callable[[Filled], object]:
    return lambda site: Item.objects.filter(pk=site.item.pk).update(**fields)


def _own_item(state: str) -> Callable[[Filled], object]:
    return lambda site: _item(state=state, made_by=site.author, holder=None)(site)


def _as_preview(site: Filled) -> None:
    Export.objects.filter(pk=site.export.pk).update(kind="preview")
    site.export.kind, kind = Export.Kind.PREVIEW, site.export.kind
    clip = site.export.path / Plan.model_validate(site.export.plan).clips[0].name
    site.export.kind = kind
    clip.parent.mkdir(parents=True, exist_ok=True)
    clip.write_bytes(b"clip")


def _promoted(site: Filled) -> None:
    replaced = site.comparison.incumbent
    Switch.objects.create(policy=site.policy, replaced=replaced, state="done", finished_at=timezone.now())


FIRST: dict[str, Callable[[Filled], object]] = {
    "DELETE /api/files/{file_id}": _file(state="failed"),
    "POST /api/files/{file_id}/retry": _file(state="failed"),
    "POST /api/runs/{run_id}/cancel": lambda site: Run.objects.filter(pk=site.run.pk).update(state="queued"),
    "GET /api/cases/{case_id}/exports/{export_id}/clips/{place}": _as_preview,
    "DELETE /api/cases/{case_id}/hold": lambda site: Hold.objects.create(case=site.case, placed_by=site.owner),
    "POST /api/review/items/{item_id}/take": _item(holder=None),
    "POST /api/review/items/{item_id}/approve": _item(state="submitted", verdict="clear"),
    "POST /api/review/items/{item_id}/return": _item(state="submitted"),
    "POST /api/review/items/{item_id}/gold": _item(state="approved"),
    "POST /api/review/items/{item_id}/drop": _own_item("open"),
    "POST /api/review/items/{item_id}/reopen": _own_item("dropped"),
    "POST /api/training/jobs/{number}/cancel": lambda _: Training.objects.update(state="queued"),
    "POST /api/training/jobs/{number}/resume": lambda _: Training.objects.update(state="failed"),
    "POST /api/policies/comparisons/{number}/cancel": lambda _: Comparison.objects.update(state="queued"),
    "POST /api/policies/{number}/rollback": _promoted,
}
"""What is done before a request, to bring its row into a state that allows it."""
