"""From a report to a dataset, in Chromium against a real site."""

import json
import re
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, expect

from tests import footage
from tests.e2e import pages
from tests.e2e.test_analysis import hold_second_step, run_of, upload_held
from tests.site import Site
from training.trajectories import Trajectory

WAITING_FOR_LOCKS = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted"


def cancel_after_two_steps(page: Page, site: Site, clip: Path, question: str) -> None:
    """The worker is held as it stores its second step, until the cancellation is next in line behind it."""
    with upload_held(page):
        pages.add_files(page, clip)
        pages.ask(page, question)
        gate = hold_second_step(site, run_of(page))
    with closing(gate):

        def wait_for_waiters(count: int) -> None:
            while gate.execute(WAITING_FOR_LOCKS).fetchone()[0] < count:
                page.wait_for_timeout(100)

        wait_for_waiters(1)
        page.get_by_role("button", name="Cancel").click()
        wait_for_waiters(2)
    expect(page.locator(".report.cancelled")).to_be_visible()


def take(page: Page, words: str, state: str = "open") -> None:
    """The site is shared, so the queue is narrowed to this test's question."""
    page.goto(f"/review/?state={state}&words={words}")
    while not page.locator("[data-item]").count():
        page.wait_for_timeout(200)
        page.reload()
    page.get_by_role("button", name="Take the next item").click()
    page.wait_for_selector("#workbench[data-ready]")


def press_to_finish(page: Page, said: str) -> None:
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"The last item was {said}. Press U to take it back.")).to_be_visible()


def test_run_that_stopped_early_is_corrected_approved_and_exported(visit, site: Site, tmp_path: Path) -> None:
    question = "Is the bus on fire?"
    analyst = visit("analyst")
    pages.open_case(analyst, "Depot")
    cancel_after_two_steps(analyst, site, footage.fire_clip(tmp_path / "depot.mp4", 6, 2), question)
    analyst.get_by_role("button", name="Wrong", exact=True).click()
    analyst.get_by_label("Reason").fill("Nobody was counted.")
    analyst.get_by_role("button", name="Send for review").click()
    expect(analyst.get_by_text("In the review queue.")).to_be_visible()

    annotator = visit("annotator", "annotator")
    expect(annotator.get_by_role("heading", name="Review queue")).to_be_visible()
    take(annotator, "bus on fire")
    expect(annotator.get_by_text("Nobody was counted.")).to_be_visible()
    annotator.wait_for_function("() => document.querySelector('#stage video').readyState > 1")
    expect(annotator.locator(".entry")).to_have_count(2)
    expect(annotator.locator(".lead").last).to_contain_text("count_crowd")
    annotator.keyboard.press("0")
    counted = annotator.locator(".entry .step[data-tool=count_crowd]")
    peak = int(counted.locator("figcaption strong").inner_text())
    expect(annotator.locator("#lines .working, .lead")).to_have_count(0)
    press_to_finish(annotator, "submitted")

    approver = visit("approver", "annotator")
    take(approver, "bus on fire", "submitted")
    approver.keyboard.press("x")
    expect(approver.locator("#diff .added").filter(has_text="count_crowd")).to_be_visible()
    press_to_finish(approver, "approved")

    admin = visit("admin")
    admin.goto("/datasets/")
    admin.get_by_role("button", name="Freeze a version").click()
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Export all").click()
    rows = map(json.loads, Path(download.value.path()).read_text().splitlines())
    exported = (Trajectory.model_validate_json(row["trajectory"]) for row in rows)
    [corrected] = [trajectory for trajectory in exported if trajectory.question == question]
    [count] = [step.result.findings[0].count for step in corrected.steps if step.tool == "count_crowd"]
    assert (count, len(corrected.draft), corrected.steps[:2]) == (peak, 2, corrected.draft)
    assert (peak > 0, corrected.verdict, corrected.edited, corrected.second_person) == (True, "incident", True, True)


def test_right_trajectory_takes_one_key_and_two_windows_never_lose_an_edit(visit, tmp_path: Path) -> None:
    analyst = visit("analyst")
    pages.open_case(analyst, "Kiosk")
    pages.add_files(analyst, footage.people_clip(tmp_path / "kiosk.mp4", 3))
    pages.ask(analyst, "Can you see any smoke at all?")
    analyst.get_by_role("button", name="Send for review").click()
    expect(analyst.get_by_text("In the review queue.")).to_be_visible()

    first = visit("annotator", "annotator")
    take(first, "smoke at all")
    press_to_finish(first, "submitted")
    first.keyboard.press("u")
    first.wait_for_selector("#workbench[data-ready]")

    second = first.context.new_page()
    second.goto(first.url)
    second.wait_for_selector("#workbench[data-ready]")
    for window in (second, first):
        window.keyboard.press("e")
        expect(window.locator("#thought")).to_be_focused()
    first.locator("#thought").fill("From the first window.")
    expect(second.locator(".entry .thought")).to_have_text("From the first window.")
    second.locator("#thought").fill("From the second.")
    expect(second.locator("#conflict")).to_contain_text("From the second.")
    second.get_by_role("button", name="Save mine on top").click()
    expect(second.locator(".entry .thought")).to_have_text("From the second.")
    second.keyboard.press("z")
    expect(second.locator(".entry .thought")).to_have_text("From the first window.")

    second.keyboard.press("c")
    expect(second.get_by_label("To", exact=True)).to_be_visible()
    for key in ("Alt+Period", "Alt+KeyO", "Enter"):
        second.keyboard.press(key)
    expect(second.locator(".entry .step:not(.pending)")).to_contain_text("end_s=1")
    expect(second.locator(".lead")).to_contain_text("detect_fire_smoke")

    second.keyboard.press("t")
    expect(second.locator("#tool")).to_be_focused()
    second.locator("#tool").select_option("zoom")
    second.locator("[data-draw]").focus()
    for key in ("Enter", "Enter", *["ArrowLeft"] * 20, "Shift+ArrowDown", "Enter"):
        second.keyboard.press(key)
    expect(second.locator("#argument-box")).to_have_value(re.compile(r"^0(, [1-9]\d*){3}$"))
    second.keyboard.press("Escape")
    second.keyboard.press("s")
    expect(second.get_by_role("heading", name="Review queue")).to_be_visible()
