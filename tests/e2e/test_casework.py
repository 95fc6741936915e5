"""From two cameras to a redacted bundle that a stranger verifies, as an analyst does it in Chromium."""

import io
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import av
import numpy as np
import pymupdf
from numpy.typing import NDArray
from PIL import Image
from playwright.sync_api import Locator, Page, expect

from tests import footage
from tests.e2e import pages
from tests.site import VTO, Site, clean_environment
from tool_runtime.results import Box

GATE, YARD = "gate_20260303_221000.mp4", "yard_20260303_220900.mp4"
TITLE = "Man in beige <b>監視</b>"
MAN_IN_BEIGE = (15, 80, 125, 345)
HIS_FACE, BYSTANDERS_FACE, HIS_SHOES = (45, 90, 72, 120), (126, 92, 148, 122), (20, 318, 120, 345)
SECONDS = 2


def filmed(folder: Path) -> list[Path]:
    """The street has two men, and their mirror images, which are cut off. The yard sees them mirrored."""
    street = footage.people_clip(folder / "street.mp4", SECONDS)
    for name, more in ((GATE, ""), (YARD, ",hflip")):
        picture = ["-vf", f"crop=320:360:0:0{more}", "-c:a", "aac", "-shortest", "-metadata", "title=Secret"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", street, "-f", "lavfi", "-i", "sine", *picture, folder / name], check=True
        )
    return [folder / GATE, folder / YARD]


def drag(page: Page, canvas: Locator, box: Box) -> None:
    """`box` is in pixels of the 320 x 360 picture, which is fitted into the middle of `canvas`."""
    room = canvas.bounding_box()
    assert room
    scale = min(room["width"] / 320, room["height"] / 360)
    left, top = room["x"] + (room["width"] - 320 * scale) / 2, room["y"] + (room["height"] - 360 * scale) / 2
    page.mouse.move(left + box[0] * scale, top + box[1] * scale)
    page.mouse.down()
    page.mouse.move(left + box[2] * scale, top + box[3] * scale, steps=3)
    page.mouse.up()


def downloaded(page: Page, link: Locator, target: Path) -> Path:
    with page.expect_download() as download:
        link.click()
    download.value.save_as(target)
    return target


def verify(bundle: Path, key: Path) -> subprocess.CompletedProcess[str]:
    """On a machine that has no site."""
    env = {**clean_environment(), "VTO_HOME": str(key.with_name("elsewhere"))}
    return subprocess.run([VTO, "verify", bundle, "--key", key], env=env, capture_output=True, text=True)


def detail(rgb: NDArray[np.uint8], box: Box, mirrored: bool = False) -> float:
    """Over 8 in any sharp part of this street, and under 3 once it is blurred."""
    grey = (rgb[:, ::-1] if mirrored else rgb).mean(axis=2)[box[1] : box[3], box[0] : box[2]]
    return float(np.abs(np.diff(grey, axis=0)).mean())


def frames_of(video: bytes) -> list[NDArray[np.uint8]]:
    with av.open(io.BytesIO(video)) as container:
        assert [stream.type for stream in container.streams] == ["video"] and "title" not in container.metadata
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def find_and_confirm(page: Page, case_url: str) -> None:
    page.get_by_role("link", name="Cameras").click()
    clock = page.get_by_role("form", name=f"Clock of {YARD}")
    clock.get_by_label("Correction, s").fill("90")
    with page.expect_response(lambda response: response.request.method != "GET" and response.ok):
        clock.get_by_role("button", name="Save").click()

    page.goto(case_url)
    pages.file_entry(page, GATE).get_by_text(GATE, exact=True).click()
    page.get_by_role("button", name="Find", exact=True).click()
    drag(page, page.locator("#sketch"), MAN_IN_BEIGE)
    page.wait_for_url("**/search/*/")
    in_yard = page.get_by_role("list", name="Results").locator("li.moment").filter(has_text=YARD).first
    expect(in_yard).to_be_visible()
    expect(page.locator("[data-pending]")).to_have_count(0)
    in_yard.get_by_role("button", name="Pin").click()
    in_yard.get_by_role("button", name="Confirm").click()
    expect(in_yard.locator(".badge.confirmed")).to_be_visible()


def redact(page: Page) -> None:
    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_role("link", name="Choose, preview and export").click()
    page.get_by_label("Person 1").check()
    page.get_by_role("button", name="Make preview").click()
    expect(page.get_by_text("The preview is ready")).to_be_visible()
    expect(page.get_by_label("Footage to show").locator(":checked")).to_contain_text(f"Blurred, from 0:00.0: {GATE}")
    page.wait_for_function("document.querySelector('video').readyState >= 2")
    page.get_by_role("button", name="Draw a box").click()
    drag(page, page.locator("#viewer svg"), np.add(HIS_SHOES, (-6, -6, 6, 6)).tolist())
    page.get_by_role("button", name="Add box").click()
    expect(page.get_by_text("The preview is out of date")).to_be_visible()
    page.get_by_role("button", name="Make redacted bundle").click()


def test_person_is_found_across_cameras_confirmed_exported_redacted_and_verified(
    visit: Callable[..., Page], site: Site, tmp_path: Path
) -> None:
    page = visit("caseworker")
    pages.open_case(page, TITLE)
    case_url, originals = page.url, filmed(tmp_path)
    pages.add_files(page, *originals)
    expect(page.locator(".file[data-state=ready]")).to_have_count(2)
    find_and_confirm(page, case_url)

    stranger = visit("stranger")
    refused = stranger.goto(page.url)
    assert refused and refused.status == 404
    for searcher, searched in ((stranger, "in 0 files"), (page, "in 2 files")):
        searcher.goto("/search/")
        searcher.get_by_label("What to look for").fill("a man beside a blue bus")
        searcher.get_by_role("button", name="Search").click()
        expect(searcher.locator("#coverage")).to_contain_text(searched)
    assert GATE in page.content() and GATE not in stranger.content()

    page.goto(case_url)
    page.get_by_role("link", name="Findings", exact=True).click()
    adding = page.get_by_role("form", name="Add a finding")
    adding.get_by_label("What it is").fill("=1+1 left a bag")
    adding.get_by_label("Start", exact=True).fill("0:00.5")
    adding.get_by_label("End", exact=True).fill("1.5")
    adding.get_by_role("button", name="Add finding").click()
    added = page.get_by_role("listitem").filter(has_text="left a bag")
    added.get_by_role("button", name="Dismiss").click()
    expect(added).to_contain_text("Dismissed by caseworker")

    redact(page)
    bundle = downloaded(page, page.get_by_role("link", name="Download", exact=True), tmp_path / "bundle.zip")
    key = downloaded(page, page.get_by_role("link", name="public key"), tmp_path / "key.pem")
    assert verify(bundle, key).returncode == 0

    with ZipFile(bundle) as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    assert not any(name.startswith("originals/") for name in held)
    findings = json.loads(held["findings.json"])["findings"]
    route = [(found["camera"], found["start_time"][11:18]) for found in findings if found["standing"] == "confirmed"]
    assert route == [("gate", "22:10:0"), ("yard", "22:10:3")]
    assert [found["label"] for found in findings if found["standing"] == "dismissed"] == ["=1+1 left a bag"]
    actions = {json.loads(line)["action"] for line in held["custody.jsonl"].splitlines()}
    assert actions >= {"upload", "view", "search", "export"}

    gate, yard = (frames_of(held[name]) for name in sorted(held) if name.startswith("clips/"))
    for frames, mirrored in ((gate, False), (yard, True)):
        assert len(frames) == SECONDS * footage.RATE
        assert max(detail(frame, BYSTANDERS_FACE, mirrored) for frame in frames) < 3
        assert min(detail(frame, HIS_FACE, mirrored) for frame in frames) > 8
    assert detail(gate[0], HIS_SHOES) < 3 < detail(yard[0], HIS_SHOES, mirrored=True)
    with pymupdf.open(stream=held["report.pdf"]) as pdf:
        printed = [pdf.extract_image(image[0])["image"] for sheet in pdf for image in sheet.get_images()]
    key_frames = [held[f"key-frames/{found['id']}.jpg"] for found in findings if found["standing"] == "confirmed"]
    assert sorted(printed) == sorted(key_frames)
    for jpeg, mirrored in zip(key_frames, (False, True), strict=True):
        assert detail(np.array(Image.open(io.BytesIO(jpeg))), BYSTANDERS_FACE, mirrored) < 3

    content = bytearray(bundle.read_bytes())
    content[content.index(b"mdat") + 2000] ^= 1
    bundle.write_bytes(content)
    changed = verify(bundle, key)
    assert changed.returncode == 1 and ".mp4 was changed" in changed.stdout

    page.get_by_role("link", name="Custody").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete case").click()
    expect(page.get_by_text("No cases yet")).to_be_visible()
    traces = [case_url.split("/")[-2], *(file["sha256"] for file in json.loads(held["findings.json"])["files"])]
    site.wait_until(lambda: not [path for trace in traces for path in site.home.glob(f"**/{trace}")])
