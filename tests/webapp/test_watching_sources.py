"""Who may set up and see cameras, and what becomes of their secrets."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.core import serializers
from django.db import connection
from django.test import Client
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from tests.webapp.cameras import ADDRESS, add
from tests.webapp.people import Person
from tool_runtime.home import home
from tool_runtime.live.reports import Status
from webapp import vault
from webapp.watching import demand, faults
from webapp.watching.models import Source

HOOK = "http://127.0.0.1:8555/hook/h00k"
SECRETS = ("t0ken", "viewer", "pa55", "h00k")


def box(name: str, *edges: float) -> dict[str, object]:
    return {"name": name, "box_xyxy_norm": edges}


def test_secrets_are_in_no_page_answer_or_row(admin: Person, caplog: pytest.LogCaptureFixture) -> None:
    given = {"address": ADDRESS, "username": "viewer", "password": "pa55@/#", "webhook": HOOK}
    source = add(admin, **given)
    assert vault.unseal(source.sealed_address) == "rtsp://viewer:pa55%40%2F%23@127.0.0.1:8554/yard?token=t0ken"
    pages = ("/live/", source.get_absolute_url(), f"{source.get_absolute_url()}edit/", "/api/live/sources")
    refusals = [
        admin.post("/live/new/", given | {"name": "Yard", "question": "Fire?", "recipients": ["admin"]}),
        admin.send("/live/sources", **given),
        admin.send("/live/sources", name="Gate", recipients=["admin"], address="rtsp://viewer:pa55/x@127.0.0.1/"),
        admin.send("/live/sources", name="Gate", recipients=["admin"], address="rtsp://viewer:55/pa55@127.0.0.1/"),
        admin.send("/live/sources", name="Gate", recipients=["admin"], address="rtsp://viewer:x@pa55/x@127.0.0.1/"),
    ]
    assert b"already a camera or folder named Yard" in refusals[0].content
    assert [response.status_code for response in refusals[1:]] == [422] * 4
    shown = "".join(response.text for response in (*map(admin.get, pages), *refusals))
    assert "rtsp://127.0.0.1:8554" in shown
    for secret in (*SECRETS, vault.unseal(source.sealed_webhook_secret)):
        assert secret not in shown + serializers.serialize("json", Source.objects.all()) + caplog.text


def test_change_keeps_the_secrets_unless_the_address_is_new(admin: Person) -> None:
    source = add(admin, username="viewer", password="pa55")

    def address_after(**more: object) -> str:
        body = {"name": "Gate", "recipients": ["admin"], **more}
        assert admin.put(f"/api/live/sources/{source.pk}", body, "application/json").status_code == 200
        return vault.unseal(Source.objects.get().sealed_address)

    assert "viewer:pa55@" in address_after()
    assert address_after(address="rtsp://127.0.0.1:8556/gate") == "rtsp://127.0.0.1:8556/gate"


def test_only_admins_change_a_camera_and_only_its_recipients_know_of_it(
    admin: Person, analyst: Person, outsider: Person
) -> None:
    source = add(admin, analyst)
    source.ring.mkdir(parents=True)
    source.picture.write_bytes(b"a picture")
    page, api = source.get_absolute_url(), f"/api/live/sources/{source.pk}"
    for path in (page, f"{page}picture", api, f"{api}/picture", f"{api}/files"):
        assert [person.get(path).status_code for person in (analyst, admin, outsider)] == [200, 200, 404], path
        assert Client().get(path).status_code in (302, 401)
    changes = [("POST", f"{page}{verb}/") for verb in ("edit", "pause", "resume", "delete")]
    for method, path in (*changes, ("PUT", api), ("DELETE", api), ("POST", f"{api}/pause"), ("POST", f"{api}/resume")):
        body = '{"name": "Mine", "recipients": ["analyst"]}'
        statuses = [each.generic(method, path, body, "application/json").status_code for each in (analyst, outsider)]
        assert statuses == [403, 404], path
    assert analyst.send("/live/sources", name="Mine", address=ADDRESS, recipients=["analyst"]).status_code == 403
    assert analyst.get("/live/new/").status_code == 403
    assert b"Yard" not in outsider.get("/live/").content


def test_bad_settings_are_refused_with_their_cause(admin: Person, tmp_path: Path) -> None:
    Person("annotator", "annotator")
    hours = {"days": [0], "start": "22:00", "end": "06:00"}
    refusals: list[tuple[dict[str, object], str]] = [
        ({"address": f"file://{tmp_path}/live.m3u8"}, "must begin with rtsp://"),
        ({"address": f"{ADDRESS}\r\nX: y"}, "percent-encoded"),
        ({"address": ""}, "give a stream's address"),
        ({"address": str(tmp_path / "absent")}, "no folder at that path"),
        ({"address": str(home())}, "site's own data"),
        ({"webhook": ADDRESS}, "for the webhook"),
        ({"recipients": []}, "choose who gets its alerts"),
        ({"recipients": ["admin", "annotator"]}, "choose who gets its alerts"),
        ({"name": "a\0b"}, "name"),
        ({"question": " "}, "the question is empty"),
        ({"areas": {"masks": [box("", 0, 0, 0.5, 1), box("", 0.5, 0, 1, 1)]}}, "cover the whole picture"),
        ({"areas": {"zones": [box("door", 0, 0, 0.5, 1)], "masks": [box("", 0, 0, 0.6, 1)]}}, "all of the zone door"),
        ({"hours": hours | {"zone": "Mars/Olympus"}}, "invalid timezone"),
        ({"hours": hours | {"zone": "UTC", "days": []}}, "at least 1"),
    ]
    for change, cause in refusals:
        response = admin.send("/live/sources", **{"name": "Yard", "address": ADDRESS, "recipients": ["admin"]} | change)
        assert (response.status_code, cause in response.text) == (422, True), response.text
    assert not Source.objects.exists()


def test_what_hours_and_masks_leave_out_is_said(admin: Person) -> None:
    tomorrow = (timezone.now() + timedelta(days=2)).weekday()
    hours = {"days": [tomorrow], "start": "01:00", "end": "02:00", "zone": "UTC"}
    faults.report(add(admin, hours=hours, areas={"masks": [box("road", 0, 0, 0.5, 0.5)]}), Status(is_ready=True))
    page = admin.get("/live/").text
    for words in ("outside its hours", "from 01:00 to 02:00 (UTC)", "masks leave out 25% of the picture"):
        assert words in page


def test_certificate_is_checked_until_an_admin_says_otherwise(admin: Person) -> None:
    source = add(admin)
    assert not source.any_certificate
    typed = {"name": "Yard", "question": source.question, "recipients": ["admin"], "any_certificate": "on"}
    admin.post(f"{source.get_absolute_url()}edit/", typed)
    assert Source.objects.get(any_certificate=True).changed_at > source.changed_at


def test_page_opened_before_the_first_camera_listens_for_alerts(analyst: Person) -> None:
    assert b"alerts.js" in analyst.get("/").content
    assert b"alerts.js" not in Person("annotator", "annotator").get("/account/").content


def test_watcher_is_wanted_only_while_there_is_a_camera(admin: Person, postgres_url: str) -> None:
    url = make_conninfo(postgres_url, dbname=connection.settings_dict["NAME"])
    source = add(admin)
    assert demand.exists(url)
    assert admin.send(f"/live/sources/{source.pk}/pause").json()["condition"]["state"] == "paused"
    assert not demand.exists(url)
