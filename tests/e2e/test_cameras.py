"""A folder from the command line, and its cameras on one clock in Chromium."""

import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from tests import footage
from tests.site import VTO, Site

TIMES = "[...document.querySelectorAll('#wall video')].map((video) => video.currentTime)"


def test_imported_cameras_play_in_step_once_their_clocks_are_settled(
    visit: Callable[..., Page], site: Site, tmp_path: Path
) -> None:
    folder = tmp_path / "Export"
    for camera in ("Gate", "Yard"):
        (folder / camera).mkdir(parents=True)
    footage.people_clip(folder / "Gate" / "20260304_221000.mp4", 4)
    footage.people_clip(folder / "Yard" / "04-03-2026_22-11-31.mp4", 3)
    shutil.copy(__file__, folder / "notes.txt")
    page = visit("importer")
    page.goto("/account/")
    page.get_by_label("Token name").fill("import")
    page.get_by_role("button", name="Make token").click()
    env = site.env | {"VTO_URL": site.url, "VTO_TOKEN": page.locator("#secret").input_value()}

    def run(*more: str) -> str:
        return subprocess.check_output([VTO, "import", folder, "--zone", "UTC", *more], env=env, text=True)

    said = run()
    address = said.split()[-1]
    assert said.count(": uploaded") == 2 and "notes.txt: left out" in said
    assert run("--case", address.split("/")[-3]).count("already in the case") == 2
    refused = subprocess.run([VTO, "import", folder], env=env | {"VTO_TOKEN": "no"}, capture_output=True, text=True)
    assert (refused.returncode, refused.stderr) == (2, "vto: the site does not accept the token\n")

    page.goto(address)
    yard = page.get_by_role("form", name="Clock of 04-03-2026_22-11-31.mp4")
    expect(yard).to_contain_text("more than one way")
    expect(page.locator(".clock[data-pending]")).to_have_count(0)
    yard.get_by_label("Correction").fill("-90")
    yard.get_by_role("button", name="4 Mar 2026").click()
    expect(page.locator("#wall figure")).to_have_count(2)
    expect(page.locator("#wall").get_by_text("No footage at this time")).to_be_visible()

    page.get_by_role("button", name="Next activity").click()
    expect(page.locator("#now")).to_contain_text("22:10:01.00")
    page.get_by_role("button", name="One frame on").click()
    expect(page.locator("#now")).to_contain_text("22:10:01.10")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#now")).to_contain_text(re.compile("22:10:0[34]"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.wait_for_function(f"() => {TIMES}.every((time) => time > 2.5)")
    expect(page.locator("#wall [aria-busy=true]")).to_have_count(0)
    gate_s, yard_s = page.evaluate(TIMES)
    assert gate_s - yard_s == pytest.approx(1, abs=0.05)
