"""The analyst's day, in Chromium against a real site."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from playwright.sync_api import Browser, Page, Route, expect

from tests import footage
from tests.e2e import pages
from tests.site import Site

FIRE_FROM_S = 2
CHUNKS = "**/api/files/*?offset=*"


@pytest.fixture
def page(visit) -> Page:
    """The analyst, in a new case."""
    page = visit("analyst")
    pages.open_case(page, "Bus stop")
    return page


@pytest.fixture(scope="module")
def fire(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return footage.fire_clip(tmp_path_factory.mktemp("clips") / "street.mp4", 6, FIRE_FROM_S)


@contextmanager
def upload_held(page: Page) -> Iterator[None]:
    held: list[Route] = []
    page.route(CHUNKS, lambda route: held.append(route), times=1)
    yield
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()


def hold_second_step(site: Site, run_id: str) -> psycopg.Connection[tuple[object, ...]]:
    """Until the connection closes, an uncommitted row has the step's number, and the worker waits to store its own."""
    environments = (child.environ() for child in psutil.Process(site.process.pid).children())
    connection = psycopg.connect(next(found["DATABASE_URL"] for found in environments if "DATABASE_URL" in found))
    connection.execute(
        "INSERT INTO incidents_step (run_id, number, thought, tool, input, result, created_at)"
        " VALUES (%s, 2, '', '', '{}', '{}', now())",
        [run_id],
    )
    return connection


def run_of(page: Page) -> str:
    return page.url.partition("?run=")[2]


def verdict_of(page: Page) -> str:
    """Waits for the run to end. One that failed gives its cause."""
    return page.locator(".report").get_attribute("data-verdict") or page.locator(".report").inner_text()


def numbers_shown(page: Page) -> list[int]:
    return [int(number) for number in page.locator("#steps .number").all_inner_texts()]


def test_steps_arrive_live_survive_a_reload_and_end_in_a_report_that_cites_the_fire(
    page: Page, site: Site, fire: Path
) -> None:
    with upload_held(page):
        pages.add_files(page, fire)
        pages.ask(page, "Is there a fire?")
        expect(page.get_by_text("Waiting for footage")).to_be_visible()
        gate = hold_second_step(site, run_of(page))
    with closing(gate):
        first = page.locator("#steps .step, .report").first.inner_text()
        assert re.search("Thought.*Action.*detect_fire_smoke.*Observation.*Fire", first, re.DOTALL)
        expect(page.locator(".step.pending .number")).to_have_text("2")
        expect(page.locator(".report")).to_have_count(0)
        page.reload()
        assert numbers_shown(page) == [1]
        second_tab = page.context.new_page()
        second_tab.goto(page.url)

    for tab in (second_tab, page):
        tab.bring_to_front()
        assert verdict_of(tab) == "incident"
        stored = page.request.get(f"/api/runs/{run_of(page)}").json()
        assert numbers_shown(tab) == list(range(1, len(stored["steps"]) + 1))

    finding = next(finding for finding in stored["findings"] if finding["label"] == "fire")
    expect(page.locator("#play")).to_be_enabled()
    page.locator(".finding-card", has_text="Fire").first.click()
    expect(page.locator("#overlay rect").first).to_have_attribute("x", str(finding["box"][0]))
    shown_s = page.locator("video").evaluate("video => video.currentTime")
    assert FIRE_FROM_S <= finding["at_s"] <= shown_s < finding["at_s"] + 1 / footage.RATE
    expect(page.locator("#timeline rect.hazard").first).to_be_visible()

    pages.ask(page, "How many people are there?", "Control+Enter")
    expect(page.locator("#question")).to_contain_text("Follows Is there a fire?")
    expect(page.locator("#steps [data-tool=count_crowd]").first).to_be_visible()


def test_someone_elses_case_is_refused_until_a_member_adds_them(page: Page, browser: Browser, site: Site) -> None:
    case_url, admin = page.url, pages.new_page(browser, site.url)
    pages.sign_in(admin, "admin")
    admin.goto(case_url)
    expect(admin.get_by_role("heading")).to_have_text("Not found")

    page.get_by_role("link", name="Members").click()
    page.get_by_label("Colleague").select_option(label="admin")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("button", name="Remove")).to_be_visible()
    admin.reload()
    expect(admin.get_by_role("heading", name="Bus stop")).to_be_visible()

    page.get_by_role("button", name="Remove").click()
    expect(admin.get_by_role("heading", name="Not found")).to_be_visible()
    admin.context.close()


def test_upload_goes_on_after_a_lost_answer(page: Page, fire: Path) -> None:
    offsets: list[int] = []

    def lose_the_first_answer(route: Route) -> None:
        offsets.append(int(route.request.url.partition("offset=")[2]))
        if len(offsets) == 1:
            route.fetch(post_data=fire.read_bytes()[:1000])  # what got through
            route.abort("connectionreset")
        else:
            route.continue_()

    page.route(CHUNKS, lose_the_first_answer)
    pages.add_files(page, fire)
    expect(pages.file_entry(page, fire.name)).to_have_attribute("data-state", "ready")
    (file,) = page.request.get(f"/api/cases/{page.locator('#case').get_attribute('data-case')}").json()["files"]
    assert (offsets[:2], file["sha256"]) == ([0, 1000], hashlib.sha256(fire.read_bytes()).hexdigest())


def test_cancel_ends_the_run_with_no_verdict(page: Page, fire: Path) -> None:
    with upload_held(page):
        pages.add_files(page, fire)
        page.get_by_role("button", name="Is anything wrong here?").click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".report")).to_contain_text("nothing is cleared")


def test_unreadable_file_is_named_and_only_the_ticked_files_can_be_clear(page: Page, tmp_path: Path) -> None:
    (tmp_path / "page.mp4").write_text("<html>Please sign in</html>")
    pages.add_files(page, footage.people_picture(tmp_path / "queue.jpg"), tmp_path / "page.mp4")
    expect(pages.file_entry(page, "page.mp4")).to_contain_text("refused")
    pages.ask(page, "Is there a fire?")
    assert verdict_of(page) == "inconclusive"
    expect(page.locator(".gaps")).to_contain_text("page.mp4")
    expect(page.locator("#stage img")).to_have_js_property("naturalHeight", 1080)

    page.get_by_label("Ask about page.mp4").uncheck()
    pages.ask(page, "Is there a fire?")
    assert verdict_of(page) == "clear"


def test_script_uploads_asks_and_fetches_with_a_token(page: Page, site: Site, fire: Path) -> None:
    page.get_by_role("link", name="Account").click()
    page.get_by_label("Token name").fill("script")
    page.get_by_role("button", name="Make token").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').input_value()}"}
    with httpx.Client(base_url=f"{site.url}/api", headers=headers, timeout=None, trust_env=False) as api:
        case = api.post("/cases", json={"title": "From a script"}).json()["id"]
        api.put(f"/cases/{case}/files/大门.mp4", content=fire.read_bytes()).raise_for_status()
        run = api.post(f"/cases/{case}/runs", json={"question": "Is there a fire?"}).json()["id"]
        site.wait_until(lambda: "finished_at" in api.get(f"/runs/{run}").json())
        report = api.get(f"/runs/{run}").json()
    assert (report["verdict"], report["findings"][0]["media"]) == ("incident", "大门.mp4")

    page.get_by_role("link", name="REST API").click()
    expect(page.get_by_text("Upload Whole File")).to_be_visible()


def test_tool_run_by_hand_takes_the_playhead_and_draws_skeletons(page: Page, tmp_path: Path) -> None:
    pages.add_files(page, footage.people_clip(tmp_path / "queue.mp4", 3))
    expect(pages.file_entry(page, "queue.mp4")).to_have_attribute("data-state", "ready")
    page.keyboard.press("ArrowRight")
    form = pages.choose_tool(page, "estimate_pose", "queue.mp4")
    form.get_by_role("button", name="From the playhead").click()
    form.get_by_label("To", exact=True).press_sequentially("0:00.5")
    form.get_by_role("button", name="Run").click()
    expect(form.get_by_role("alert")).to_contain_text("end_s is before start_s")
    form.get_by_label("To", exact=True).fill("1.5")
    pages.run_tool(page)

    assert verdict_of(page) == "answered"
    expect(page.locator("#question")).to_contain_text("run by hand")
    (step,) = page.request.get(f"/api/runs/{run_of(page)}").json()["steps"]
    assert step["input"] == {"media": "queue.mp4", "start_s": 1, "end_s": 1.5}
    tile = page.locator(".step .tile:has(.bones)").first
    tile.click()
    expect(page.locator("#overlay > .bones")).to_have_attribute("d", tile.locator(".bones").get_attribute("d") or "?")


def test_rule_that_an_admin_adds_reaches_the_running_worker(
    page: Page, browser: Browser, site: Site, tmp_path: Path
) -> None:
    pages.add_files(page, footage.people_picture(tmp_path / "queue.jpg"))
    expect(pages.file_entry(page, "queue.jpg")).to_have_attribute("data-state", "ready")
    admin = pages.new_page(browser, site.url)
    admin.on("dialog", lambda dialog: dialog.accept())
    pages.sign_in(admin, "admin")
    admin.get_by_role("button", name="Admin").click()
    admin.get_by_role("link", name="Rules").click()
    admin.get_by_role("link", name="Add rule").click()
    admin.get_by_label("Kind of event").fill("bus in the yard")
    admin.get_by_label("What it looks like").fill("people standing in front of a blue bus")
    admin.get_by_label("Threshold").fill("0")
    admin.get_by_role("button", name="Save rule").click()
    expect(admin.get_by_role("link", name="bus in the yard")).to_be_visible()

    pages.choose_tool(page, "detect_anomaly", "queue.jpg")
    pages.run_tool(page)
    verdict = verdict_of(page)
    admin.get_by_role("button", name="Restore shipped rules").click()
    expect(admin.get_by_text("The shipped rules are back.")).to_be_visible()
    admin.context.close()
    assert verdict == "incident"
    expect(page.locator(".finding-card").first).to_contain_text("Bus in the yard")
    expect(page.locator(".notes")).to_contain_text("Plan: look for bus in the yard")
