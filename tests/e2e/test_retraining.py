"""From a correction to a better policy in service and back, in Chromium against a real site.

The model is tiny, so it learns just one question. That is enough to beat an incumbent that never looks.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page, expect

from tests import footage
from tests.e2e import pages
from tests.idle_model import idle_model
from tests.site import Site
from tests.training.reviewed import trajectory

QUESTION = "Is there a fire or smoke?"
SETTINGS = {
    "sft": {"learning_rate": 0.01, "batch": 4, "micro_batch": 4},
    "grpo": {"batch": 1, "group": 4, "draws": 1, "learning_rate": 1e-5},
}


@pytest.fixture
def idle() -> Iterator[str]:
    with idle_model() as url:
        yield url


def api(page: Page, method: str, path: str, **body: object) -> Any:
    """As the page's own scripts call it."""
    script = "async (given) => (await import('/static/js/api.js')).api(given[0], given[1], given[2] ?? undefined)"
    return page.evaluate(script, [method, path, None if method == "GET" else body])


def register(admin: Page, name: str, spec: str) -> None:
    admin.goto("/policies/")
    admin.get_by_text("Register an endpoint").click()
    admin.get_by_label("Name").fill(name)
    admin.get_by_label("URL, or folder").fill(spec)
    admin.get_by_role("button", name="Register").click()
    expect(admin.get_by_role("heading", name=name)).to_be_visible()


def answered(analyst: Page) -> dict[str, Any]:
    pages.ask(analyst, QUESTION)
    while (run := api(analyst, "GET", f"/runs/{analyst.url.partition('?run=')[2]}"))["state"] != "done":
        assert run["state"] != "failed", run
        analyst.wait_for_timeout(200)
    return run


def correct(run: dict[str, Any], analyst: Page, annotator: Page, admin: Page) -> str:
    api(analyst, "POST", f"/runs/{run['id']}/review")
    while not (item := api(annotator, "POST", "/review/next?words=smoke")):
        annotator.wait_for_timeout(200)
    path = f"/review/items/{item['id']}"
    api(annotator, "POST", f"{path}/edits", version=item["version"], edit={"op": "follow_all"})
    while (item := api(annotator, "GET", path))["busy"]:
        annotator.wait_for_timeout(200)
    api(annotator, "POST", f"{path}/submit", version=item["version"], leave_open=True)
    api(admin, "POST", f"{path}/approve", version=api(admin, "POST", f"{path}/take")["version"])
    return str(item["id"])


def import_others(admin: Page, path: Path) -> None:
    """One correction makes no test set."""
    items = [("test" if number else "train", trajectory(f"other-{number}", question=QUESTION)) for number in range(13)]
    lines = ({"format": 1, "split": split, "trajectory": item.model_dump_json()} for split, item in items)
    path.write_text("\n".join(map(json.dumps, lines)))
    admin.goto("/datasets/")
    with admin.expect_file_chooser() as chooser:
        admin.get_by_role("button", name="Import JSON Lines").click()
    chooser.value.set_files(path)
    expect(admin.locator("#said")).to_contain_text("13 added")


def schedule(admin: Page) -> None:
    admin.get_by_role("link", name="Retrain from it").click()
    fields = {"Name": "fires", "SFT steps": 60, "GRPO steps": 2, "Weight of the sandbox": 0, "Sandbox questions": 10}
    for label, value in fields.items():
        admin.get_by_label(label).fill(str(value))
    admin.get_by_text("Judge, seed and other settings").click()
    admin.get_by_label("Values that replace").fill(json.dumps(SETTINGS))
    admin.locator("#when").select_option("After new approvals")
    admin.get_by_label("Approvals", exact=True).fill("1")
    admin.get_by_role("button", name="Save the schedule").click()
    expect(admin.get_by_text("0 so far")).to_be_visible()


def outcome_of(admin: Page) -> str:
    """Waits for the job or the comparison on the page to end."""
    expect(admin.locator("h1 .badge")).to_have_text(re.compile("done|failed|passed|refused"))
    return admin.locator("h1 .badge").inner_text()


def test_a_correction_becomes_a_policy_that_is_gated_promoted_used_and_rolled_back(
    visit, site: Site, idle: str, tmp_path: Path
) -> None:
    from tests.analysis.tiny_policies import tiny_llama

    admin, analyst, annotator = visit("admin"), visit("analyst"), visit("annotator", "annotator")
    admin.on("dialog", lambda dialog: dialog.accept())
    pages.open_case(analyst, "Yard")
    pages.add_files(analyst, footage.people_clip(tmp_path / "yard.mp4", 3))

    register(admin, "idle", idle)
    admin.get_by_label("Sandbox questions").fill("10")
    admin.get_by_role("button", name="Compare with").click()
    admin.wait_for_url("**/comparisons/*/")
    assert outcome_of(admin) == "refused"
    expect(admin.locator(".differences")).to_contain_text("No call")
    expect(admin.get_by_role("button", name="Promote")).to_have_count(0)
    try:
        admin.get_by_label("Reason for the override").fill("A weak incumbent")
        admin.get_by_role("button", name="Override the gate").click()
        expect(admin.get_by_text("idle is in service.")).to_be_visible()
        run = answered(analyst)
        assert (run["policy"], run["verdict"], run["steps"]) == ("idle", "inconclusive", [])

        import_others(admin, tmp_path / "others.jsonl")
        register(admin, "tiny", str(tiny_llama(tmp_path / "tiny", small=True)))
        schedule(admin)
        corrected = correct(run, analyst, annotator, admin)
        admin.get_by_role("link", name=re.compile(r"^fires-\d+$")).click()
        assert outcome_of(admin) == "done", admin.locator("#live").inner_text()
        for curve in ("Loss", "KL to the SFT model", "Reward: tool"):
            expect(admin.get_by_role("img", name=f"{curve} by step").first).to_be_visible()
        job = api(admin, "GET", "/training/jobs")[0]
        assert (
            f'"id":"{corrected}"' in admin.request.get(f"/api/datasets/{job['version_id']}/export?split=train").text()
        )

        admin.get_by_role("link", name="against idle").click()
        admin.wait_for_url("**/comparisons/*/")
        assert outcome_of(admin) == "passed", admin.locator("#live").inner_text()
        admin.get_by_role("button", name="Promote").click()
        expect(admin.get_by_text(f"fires-{job['id']} is in service.")).to_be_visible()
        run = answered(analyst)
        assert (run["policy"], run["verdict"]) == (f"fires-{job['id']}", "clear")

        admin.get_by_role("button", name="Roll back to idle").click()
        expect(admin.get_by_role("button", name="Roll back to idle")).to_have_count(0)
        assert answered(analyst)["policy"] == "idle"
    finally:
        for each in api(admin, "GET", "/training/schedules"):
            api(admin, "DELETE", f"/training/schedules/{each['id']}")
        api(admin, "DELETE", "/datasets/pool/imported")
        while (serving := next(each for each in api(admin, "GET", "/policies") if each["in_service"]))["kind"] in (
            "endpoint",
            "trained",
        ):
            api(admin, "POST", f"/policies/{serving['id']}/rollback")
