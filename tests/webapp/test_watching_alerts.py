"""Alerts, their repeats, faults and webhooks."""

import base64
import hmac
import json
import os
import time
from collections.abc import Iterator
from datetime import timedelta
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.utils import timezone

from tests.streams import serving
from tests.webapp.cameras import ADDRESS, add, seen
from tests.webapp.people import Person, work
from tests.webapp.test_asgi import CLOSED, Connection
from tool_runtime.live.reports import Judged, Status
from tool_runtime.media.source import sha256_of
from webapp.custody.models import Entry
from webapp.incidents import jobs
from webapp.incidents.models import Case, Job
from webapp.incidents.work.perform import perform
from webapp.watching import alerts, faults, tasks, webhooks
from webapp.watching.changes import announce
from webapp.watching.models import Alert, Delivery, Excerpt, Source

WELL = Status(is_ready=True)


@pytest.fixture
def source(admin: Person, analyst: Person) -> Source:
    return add(admin, analyst)


def waiting(person: Person) -> list[list[str]]:
    return sorted(alert["labels"] for alert in person.get("/api/live/alerts?waiting=true").json()["items"])


def test_alert_shows_on_the_pages_of_its_recipients_alone(
    source: Source, admin: Person, analyst: Person, outsider: Person
) -> None:
    alert = alerts.sighted(source, seen())
    assert list(Case.objects.get().members.all()) == [analyst.user]
    assert b"Fire: Yard" in analyst.get("/account/").content
    for stranger in (admin, outsider):
        assert b"Fire: Yard" not in stranger.get("/account/").content + stranger.get("/live/").content
        assert stranger.send(f"/live/alerts/{alert.pk}/acknowledge").status_code == 404
    analyst.send(f"/live/alerts/{alert.pk}/acknowledge")
    assert b"Fire: Yard" not in analyst.get("/account/").content


def test_repeats_merge_until_there_is_a_pause(source: Source) -> None:
    for after_s in (0, 30, 80, 150):
        alerts.sighted(source, seen(after_s=after_s))
    assert [alert.repeats for alert in Alert.objects.order_by("at")] == [2, 0]
    assert Case.objects.count() == 2


def test_repeats_do_not_merge_for_ever(source: Source) -> None:
    alerts.sighted(source, seen())
    Alert.objects.update(at=timezone.now() - alerts.LONGEST_ALERT - timedelta(seconds=1))
    assert alerts.sighted(source, seen()).repeats == 0


def test_acknowledged_alert_hides_no_other_hazard_zone_or_turn_for_the_worse(source: Source, analyst: Person) -> None:
    alerts.acknowledge(alerts.sighted(source, seen("fire", "smoke")), analyst.user)
    alerts.sighted(source, seen("fire", "smoke"))
    assert waiting(analyst) == []
    for sighting in (seen("weapon"), seen("fire", "smoke", zone="door"), seen("fire", "fire")):
        alerts.sighted(source, sighting)
    assert waiting(analyst) == [["smoke"], ["smoke", "fire"], ["weapon"]]
    assert Case.objects.count() == 1


def test_new_recipient_hears_of_a_turn_for_the_worse_and_the_log_says_who_got_in(
    source: Source, analyst: Person, outsider: Person
) -> None:
    alert = alerts.sighted(source, seen("fire", "smoke"))
    alerts.acknowledge(alert, analyst.user)
    source.recipients.add(outsider.user)
    alerts.sighted(source, seen("fire", "fire"))
    assert waiting(outsider) == [["smoke", "fire"]]
    actions = Entry.objects.filter(case_id=alert.case_id).exclude(action__contains="upload").values_list("action")
    assert [action for (action,) in actions] == ["open case", "alert", "acknowledge alert", "add member", "alert"]


def test_case_of_a_fault_is_logged_and_named_to_its_members_alone(
    source: Source, admin: Person, analyst: Person
) -> None:
    source.ring.mkdir(parents=True)
    (source.ring / "1-1-1.mkv").touch()
    faults.report(source, Status(True, {"dead": "it does not answer"}))
    case = Case.objects.get()
    assert Entry.objects.filter(case_id=case.pk, action="alert").exists()
    named = [person.get("/api/live/alerts").json()["items"][0]["case_id"] for person in (analyst, admin)]
    assert named == [str(case.pk), None]


def test_alert_goes_to_the_admins_when_its_recipients_are_gone(source: Source, admin: Person, analyst: Person) -> None:
    analyst.user.is_active = False
    analyst.user.save()
    alerts.sighted(source, seen())
    assert waiting(admin) == [["fire"]]


def test_footage_that_was_never_recorded_is_owned_up_to(source: Source, analyst: Person) -> None:
    alerts.sighted(source, seen(after_s=-60))
    Job.objects.all().delete()  # the picture's
    tasks.tick()
    work("ingest")
    assert Excerpt.objects.get().state == Excerpt.State.DONE
    assert b"Footage is missing: none was recorded" in analyst.get("/live/").content


def test_fault_is_one_alert_until_it_is_mended_and_sounds_again_if_it_returns(source: Source, admin: Person) -> None:
    overloaded = Status(True, {"overloaded": "judging is 9 s behind"})
    for _ in range(2):
        faults.report(source, overloaded)
    alerts.acknowledge(Alert.objects.get(), admin.user)
    assert b"Yard: overloaded" in admin.get("/").content
    faults.report(source, WELL)
    assert Alert.objects.get().ended_at
    assert b"overloaded" not in admin.get("/").content
    faults.report(source, overloaded)
    assert (waiting(admin), Alert.objects.get().repeats) == ([["overloaded"]], 1)


def test_dead_watcher_shows_by_itself_and_then_is_an_alert(source: Source, analyst: Person) -> None:
    faults.report(source, WELL)
    Source.objects.update(reported_at=timezone.now() - timedelta(minutes=1))
    assert b"Yard: not watched" in analyst.get("/").content
    tasks.tick()
    assert waiting(analyst) == [["not watched"]]
    faults.report(source, WELL)
    assert Alert.objects.get().ended_at


def test_time_that_the_whole_site_was_down_is_an_alert(source: Source) -> None:
    Source.objects.update(reported_at=(last := timezone.now() - timedelta(hours=3)))
    faults.report(source, WELL)
    alert = Alert.objects.get()
    assert (alert.kind, alert.at, alert.ended_at is None) == ("unwatched", last, False)


class Receiver(BaseHTTPRequestHandler):
    calls: list[tuple[str, dict[str, str], bytes]]
    statuses: list[int]

    def do_POST(self) -> None:
        self.calls.append((self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.statuses.pop(0))
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def secret(admin: Person) -> Iterator[str]:
    """Of a camera with a webhook, and an alert."""
    Receiver.calls = []
    with serving(Receiver) as origin:
        saved = admin.send(
            "/live/sources", name="Yard", address=ADDRESS, recipients=["admin"], webhook=f"{origin}/h00k"
        )
        alerts.sighted(Source.objects.get(), seen())
        yield saved.json()["webhook_secret"]


def test_webhook_is_signed_with_its_time(secret: str, caplog: pytest.LogCaptureFixture) -> None:
    caplog.set_level("INFO")
    Receiver.statuses, before = [204], int(time.time())
    for _ in range(2):
        webhooks.deliver_those_due()
    ((_, headers, body),) = Receiver.calls
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"
    assert before <= int(headers["webhook-timestamp"]) <= time.time()
    assert json.loads(body)["text"] == "Fire: Yard"
    assert "h00k" not in caplog.text


def test_webhook_follows_no_redirect_and_is_retried_until_given_up(secret: str, admin: Person) -> None:
    Receiver.statuses = [307] + [500] * len(webhooks.PAUSES_S)
    webhooks.deliver_those_due()
    assert b"The webhook is being tried again: it answered 307" in admin.get("/live/").content
    while Delivery.objects.exclude(due_at=None).update(due_at=timezone.now()):
        webhooks.deliver_those_due()
    assert [path for path, _, _ in Receiver.calls] == ["/h00k"] * (1 + len(webhooks.PAUSES_S))
    assert b"The webhook failed: it answered 500" in admin.get("/live/").content


def test_socket_brings_alerts_to_their_recipients_until_they_sign_out(
    source: Source, analyst: Person, outsider: Person
) -> None:
    async def opened(person: Person, origin: str = "http://testserver") -> tuple[Connection, str]:
        socket = Connection(
            "websocket",
            "/ws/alerts/",
            {"cookie": f"vto_session={person.cookies['vto_session'].value}", "origin": origin},
        )
        await socket.send("websocket.connect")
        return socket, (await socket.hear())["type"]

    async def listen() -> None:
        assert (await opened(analyst, "http://127.0.0.1:8557"))[1] == "websocket.close"
        socket, _ = await opened(analyst)
        assert "Fire" not in (await socket.hear())["text"]
        await sync_to_async(alerts.sighted)(source, seen())
        while "Fire: Yard" not in (await socket.hear())["text"]:
            pass
        assert "Yard" not in (await (await opened(outsider))[0].hear())["text"]
        await sync_to_async(analyst.logout)()
        await sync_to_async(announce)()
        while (heard := await socket.hear())["type"] == "websocket.send":
            pass
        assert heard == CLOSED

    async_to_sync(listen)()


def test_folders_file_is_in_the_case_and_asked_about_though_the_watcher_died_after_the_alert(
    admin: Person, tmp_path: Path, fire: bytes
) -> None:
    source = add(admin, address=str(tmp_path), question="Is there a fire?")
    (path := tmp_path.resolve() / os.fsdecode(b"gate \xff.mp4")).write_bytes(fire)
    alerts.file_judged(source, Judged(path, "signature", sha256_of(path), [seen(), seen("weapon")]))
    tasks.tick()
    Job.objects.filter(file__isnull=False).delete()  # the pictures'
    perform(jobs.claim("ingest"))
    run = Case.objects.get().runs.get()
    assert (run.question, run.files.get().path.read_bytes()) == ("Is there a fire?", fire)
    assert "alert: fire, weapon" in admin.get(source.get_absolute_url()).text
