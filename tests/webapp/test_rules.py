import re
from collections.abc import Iterator

import pytest
from django.test import Client

from tests.webapp.people import Person, work
from tool_runtime.anomaly.rules import load_rules, reset_rules, shipped_rules, site_rules_path
from webapp.incidents.models import Case
from webapp.rules import urls
from webapp.rules.store import key_of

BUS = {
    "kind": "bus in the yard",
    "signs": "people standing in front of a blue bus\r\n\r\n  a blue bus ",
    "threshold": 0,
    "zoom_weight": 0.3,
    "enabled": "on",
}
FIRST = shipped_rules()[0]


@pytest.fixture(autouse=True)
def _shipped_rules_afterwards() -> Iterator[None]:
    yield
    reset_rules()


def test_only_admins_reach_the_rules(analyst: Person) -> None:
    for route in urls.urlpatterns:
        path = "/rules/" + re.sub("<.*>", key_of(FIRST), str(route.pattern))
        assert (analyst.post(path, BUS).status_code, Client().post(path, BUS).status_code) == (403, 302), path
    assert analyst.get("/rules/").status_code == 403
    assert not site_rules_path().exists()


def test_worker_uses_a_new_rule_at_once_and_drops_it_when_switched_off(
    admin: Person, analyst: Person, case: Case, calm: bytes
) -> None:
    def labels() -> list[str]:
        run = analyst.call(case, "detect_anomaly", media="gate.mp4")
        work()
        run.refresh_from_db()
        assert run.state == "done"
        return [finding["label"] for finding in run.findings]

    analyst.upload(case, "gate.mp4", calm)
    assert BUS["kind"] not in labels()
    admin.post("/rules/new/", BUS)
    assert load_rules()[-1].signs == ("people standing in front of a blue bus", "a blue bus")
    assert BUS["kind"] in labels()
    admin.post(f"/rules/{key_of(load_rules()[-1])}/off/")
    assert BUS["kind"] not in labels()


def test_saving_each_shipped_rule_untouched_changes_nothing(admin: Person) -> None:
    for rule in shipped_rules():
        path = f"/rules/{key_of(rule)}/"
        shown = {field.name: field.value() for field in admin.get(path).context["form"] if field.value() is not None}
        assert admin.post(path, shown).status_code == 302
    assert load_rules() == shipped_rules()


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"kind": " "}, "This field is required."),
        ({"signs": "\n"}, "Give at least one caption."),
        ({"signs": "a bus\n" + "x" * 201}, "Line 2: Use at most 200 characters."),
        ({"calm": "\n".join(map(str, range(21)))}, "Give at most 20 lines."),
        ({"calm": "A blue bus"}, "“a blue bus” is also what the event looks like, so it could never be found."),
        ({"threshold": 11}, "Give 10 or less."),
        ({"zoom_weight": "nan"}, "Enter a number."),
    ],
)
def test_bad_rule_is_refused_beside_its_field(admin: Person, change: dict[str, object], error: str) -> None:
    assert admin.post("/rules/new/", BUS | change).context["form"].errors == {next(iter(change)): [error]}
    assert not site_rules_path().exists()


def test_stale_page_cannot_overwrite_or_delete_a_rule_that_has_changed(admin: Person) -> None:
    path = f"/rules/{key_of(FIRST)}/"
    admin.post(path, BUS)
    assert b"changed or deleted since" in admin.post(path, BUS | {"kind": "late"}).content
    assert b"changed or deleted since" in admin.post(f"{path}delete/", follow=True).content
    assert [rule.kind for rule in load_rules()] == [BUS["kind"], *(rule.kind for rule in shipped_rules()[1:])]


def test_same_rule_cannot_be_added_twice(admin: Person) -> None:
    admin.post("/rules/new/", BUS)
    assert b"already a rule" in admin.post("/rules/new/", BUS).content


def test_dropping_a_shipped_kind_is_warned_of_until_it_is_restored(admin: Person) -> None:
    for rule in shipped_rules():
        if rule.kind == FIRST.kind:
            admin.post(f"/rules/{key_of(rule)}/delete/")
    assert f"No rule looks for <strong>{FIRST.kind}<" in admin.get("/rules/").content.decode()
    assert b"No rule looks for" not in admin.post("/rules/restore/", follow=True).content
    assert load_rules() == shipped_rules()


def test_report_names_the_kinds_that_were_switched_off(admin: Person, analyst: Person, case: Case, calm: bytes) -> None:
    for rule in shipped_rules():
        if rule.kind == FIRST.kind:
            admin.post(f"/rules/{key_of(rule)}/off/")
    analyst.upload(case, "gate.mp4", calm)
    run = analyst.ask(case, "Did anyone steal anything?")
    work()
    run.refresh_from_db()
    assert run.answer.endswith(f"rules for unusual events leave out {FIRST.kind}.")


def test_filter_finds_a_rule_by_its_captions_and_they_stay_text(admin: Person) -> None:
    admin.post("/rules/new/", BUS | {"kind": "<i>kind", "signs": "<i>zeppelin"})
    page = admin.get("/rules/?q=Zeppelin")
    assert [row["rule"].kind for row in page.context["rows"]] == ["<i>kind"]
    assert (b"&lt;i&gt;zeppelin" in page.content, b"<i>" in page.content) == (True, False)


def test_broken_rules_file_is_named_and_can_be_restored(admin: Person) -> None:
    site_rules_path().write_text("[{")
    page = admin.get("/rules/").content
    assert (b"is not a list of rules" in page, b"Restore shipped rules" in page) == (True, True)
    assert b"is not a list of rules" in admin.post("/rules/new/", BUS).content
