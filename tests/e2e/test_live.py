"""A real camera on loopback, through the whole site, in Chromium."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import Page, expect

from tests import streams
from tests.site import Site
from tests.streams import PASSWORD, USERNAME, Feed
from webapp.launcher.ledger import Ledger


@pytest.fixture
def camera(tmp_path: Path) -> Iterator[tuple[str, list[str]]]:
    """RTSP wherever a server can be had."""
    program = streams.mediamtx(tmp_path)
    with streams.rtsp_server(program, tmp_path) if program else streams.hls_server(tmp_path) as served:
        yield served


def watcher_of(site: Site) -> int | None:
    return next((each.pid for stage in Ledger(site.home).read() for each in stage if each.name == "watch"), None)


def add_camera(admin: Page, address: str) -> None:
    admin.goto("/live/")
    admin.get_by_role("link", name="Add camera or folder").click()
    admin.get_by_label("Name", exact=True).fill("Bus <b>stop</b>")
    admin.get_by_label("Address or folder").fill(address)
    admin.get_by_label("Camera's user name").fill(USERNAME)
    admin.get_by_label("Camera's password").fill(PASSWORD)
    admin.get_by_label("Standing question").fill("Is there a fire?")
    admin.get_by_label("admin", exact=True).uncheck()
    admin.get_by_label("guard", exact=True).check()
    admin.get_by_label("mask", exact=True).check()
    canvas = admin.locator("#canvas").bounding_box()
    assert canvas
    admin.mouse.move(canvas["x"] + 0.1 * canvas["width"], canvas["y"] + 0.5 * canvas["height"])
    admin.mouse.down()
    admin.mouse.move(canvas["x"] - 5, canvas["y"] + canvas["height"] + 5)
    admin.mouse.up()
    admin.get_by_role("button", name="Save").click()


def test_fire_is_one_alert_with_a_case_and_a_cut_stream_is_another(
    site: Site, visit: Callable[..., Page], camera: tuple[str, list[str]]
) -> None:
    guard, admin = visit("guard"), visit("admin")
    assert watcher_of(site) is None
    try:
        with Feed(camera[1]) as feed:
            add_camera(admin, camera[0])
            expect(admin.locator("#source")).to_contain_text("masks leave out 5% of the picture")
            expect(admin.locator("#source .badge")).to_have_text("watching")
            guard.goto("/account/")
            fire = guard.locator(".banner", has_text=re.compile("(Fire|Smoke).*: Bus <b>stop</b>"))
            expect(fire).to_have_count(0)

            feed.is_burning = True
            expect(fire.locator("img")).to_be_visible()
            feed.is_burning = False  # flames are slow to index
            pid = watcher_of(site)
            psutil.Process(pid).kill()  # before the footage was collected
            fire.get_by_role("link", name="Open case").click()
            expect(guard.locator(".file", has_text=".mkv").first).to_be_visible()
            site.wait_until(lambda: watcher_of(site) not in (None, pid))
            feed.is_burning = True
            guard.goto("/live/")
            seen = guard.locator("#alerts tr", has_text="seen")
            expect(guard.locator("#alerts")).to_contain_text("merged")
            expect(guard.locator("#sources .badge")).to_have_text("watching")

        expect(guard.locator("#alerts tr", has_text="No signal")).to_contain_text("still going on")
        expect(seen).to_have_count(1)
        expect(seen.get_by_title("The investigation")).to_have_text("incident")
        expect(admin.locator("#alerts tr", has_text="No signal")).to_be_visible()
        expect(admin.locator("#alerts tr", has_text="seen")).to_have_count(0)
        seen.get_by_role("button", name="Acknowledge").click()
        expect(guard.locator("#alerts")).to_contain_text("acknowledged by guard")

        exposed = [log.read_text() for log in (site.home / "logs").iterdir()]
        for process in psutil.Process(site.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                exposed += process.cmdline()
        assert "s3cret" not in " ".join([*exposed, site.output, admin.content()])
    finally:
        admin.on("dialog", lambda dialog: dialog.accept())
        admin.get_by_role("button", name="Delete").click()
        site.wait_until(lambda: watcher_of(site) is None)
