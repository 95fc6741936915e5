"""How long an analyst waits in the browser, on a warm site, beside the whole `vto analyze` process.

python -m benchmarks.browser [VIDEO] [--ask TEXT] [--then TEXT]

Without a video it makes a 30 s clip with a fire. Models are ready on both sides, and nothing about the video is.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page

from tests import footage
from tests.e2e import pages
from tests.site import VTO, Site
from tool_runtime.media.source import sha256_of

POLL_MS = 20


@dataclass(frozen=True)
class Timing:
    first_step_s: float
    report_s: float
    verdict: str


def wait_for(page: Page, selector: str) -> float:
    """Locators poll ever more slowly, which would add up to half a second."""
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector, polling=POLL_MS, timeout=0)
    return time.perf_counter()


def watch_run(page: Page, since: float) -> Timing:
    first_step_s = wait_for(page, ".step, .report") - since
    report_s = wait_for(page, ".report") - since
    verdict = page.locator(".report").get_attribute("data-verdict")
    if not verdict:
        raise SystemExit(page.locator(".report").inner_text())
    return Timing(first_step_s, report_s, verdict)


def ask(page: Page, question: str) -> Timing:
    began = time.perf_counter()
    pages.ask(page, question)
    return watch_run(page, began)


def upload_and_ask(page: Page, video: Path, question: str) -> Timing:
    """Timed from the answer to the last chunk. The question is sent while the upload is under way."""
    chunks_answered: list[float] = []
    page.on("response", lambda r: chunks_answered.append(time.perf_counter()) if "offset=" in r.url else None)
    pages.open_case(page, "From upload")
    pages.add_files(page, video)
    pages.ask(page, question)
    wait_for(page, ".file:not([data-state=uploading])")
    while not chunks_answered:
        page.wait_for_timeout(POLL_MS)
    timing = watch_run(page, 0.0)
    return Timing(timing.first_step_s - chunks_answered[-1], timing.report_s - chunks_answered[-1], timing.verdict)


def index_then_ask(page: Page, video: Path, question: str) -> Timing:
    pages.open_case(page, "Once indexed")
    pages.add_files(page, video)
    wait_for(page, ".file[data-state=ready]")
    return ask(page, question)


def analyze(site: Site, video: Path, question: str) -> tuple[float, str]:
    began = time.perf_counter()
    command = [str(VTO), "analyze", str(video), "--ask", question, "--json"]
    printed = subprocess.run(command, env=site.env, capture_output=True, check=True).stdout
    return time.perf_counter() - began, json.loads(printed)["verdict"]


def measure(video: Path, question: str, second_question: str, warm_up_clip: Path) -> None:
    with Site() as site, pages.chromium() as browser:
        derived = site.home / "cache" / "media" / sha256_of(video)
        page = pages.new_page(browser, site.url)
        pages.make_account(page, site.setup_link, "analyst")
        index_then_ask(page, warm_up_clip, question)
        analyze(site, warm_up_clip, question)

        baseline_s, verdict = analyze(site, video, question)
        shutil.rmtree(derived)
        uploaded = upload_and_ask(page, video, question)
        wait_for(page, ".file:not([data-proxy=pending])")
        second = ask(page, second_question)
        shutil.rmtree(derived)
        indexed = index_then_ask(page, video, question)

    rows = [
        ("vto analyze, whole process", baseline_s, verdict),
        ("end of upload to report", uploaded.report_s, uploaded.verdict),
        ("second question to report", second.report_s, second.verdict),
        ("once indexed, to first step", indexed.first_step_s, ""),
        ("once indexed, to report", indexed.report_s, indexed.verdict),
    ]
    print(f"{video.name}: {question!r}, then {second_question!r}\n{'':30}{'seconds':>8}{'ratio':>8}  verdict")
    for name, seconds, verdict in rows:
        print(f"{name:30}{seconds:8.2f}{seconds / baseline_s:8.2f}  {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, nargs="?")
    parser.add_argument("--ask", default="Is anything wrong here?")
    parser.add_argument("--then", default="Is there any smoke?", help="the second question")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video = given.video or footage.fire_clip(Path(folder, "street.mp4"), 30, fire_from_s=20)
        measure(video, given.ask, given.then, footage.fire_clip(Path(folder, "warm-up.mp4"), 4, fire_from_s=2))


if __name__ == "__main__":
    main()
