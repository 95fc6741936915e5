"""How soon a step reaches a crowd of browsers, and how soon pages answer meanwhile: python -m benchmarks.crowd

Each browser is another user, with a case socket and an alert socket that behave as the pages' scripts do. One more
is a real Chromium. The runs are real, on footage that is new to the site, so ingest and the agent use every core.
A step is timed from just before its row is written. The baseline is the same pages on the same site while it is idle.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import cycle, islice, takewhile
from pathlib import Path
from uuid import uuid4

import httpx
import numpy as np
from playwright.sync_api import Browser
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

from benchmarks.served import attach, process_of
from tests import footage
from tests.e2e import pages
from tests.site import Site

REPEAT_S = 10
PAGE_EVERY_S = 0.2
PAGES = ("/", "/cases/{case}/", "/cases/{case}/findings/", "/live/", "/api/runs/{run}")
threads = ThreadPoolExecutor()
"""Django refuses queries in Playwright's thread."""
NOTE_STEPS = """() => {
    window.shownAt = [];
    const steps = document.querySelector("#steps");
    const note = () => { while (shownAt.length < steps.children.length) shownAt.push(Date.now() / 1000); };
    new MutationObserver(note).observe(steps, { childList: true });
}"""


@dataclass
class Watcher:
    session: str
    case: str
    run: str
    file: str
    received_at: list[float] = field(default_factory=list)
    is_watching: bool = False
    has_report: bool = False

    @property
    def headers(self) -> dict[str, str]:
        return {"cookie": f"vto_session={self.session}"}

    async def watch(self, url: str, all_done: asyncio.Barrier) -> None:
        def socket(path: str) -> connect:
            return connect(
                url.replace("http", "ws") + path,
                origin=Origin(url),
                additional_headers=self.headers,
                open_timeout=None,
                ping_interval=None,
                max_queue=None,
                proxy=None,
            )

        await asyncio.sleep(random.uniform(0, REPEAT_S))  # or all would repeat themselves in the same instant
        async with socket("/ws/alerts/"), socket(f"/ws/cases/{self.case}/") as updates:
            telling = asyncio.create_task(self._keep_telling(updates))
            while not self.has_report:
                update, now = json.loads(await updates.recv()), time.time()
                self.received_at += [now for step in update["steps"] if step["number"] > len(self.received_at)]
                self.is_watching, self.has_report = True, 'class="report' in update["regions"].get("outcome", "")
            await all_done.wait()
            telling.cancel()

    async def _keep_telling(self, updates: ClientConnection) -> None:
        while True:
            await updates.send(json.dumps({"run": self.run, "file": self.file, "after": len(self.received_at)}))
            await asyncio.sleep(REPEAT_S)


def make_people(count: int) -> list[tuple[int, str]]:
    """Each one's key and session. All get a camera's alerts, and one alert waits."""
    from django.test import Client
    from django.utils import timezone

    from webapp.accounts.models import User
    from webapp.watching.models import Source

    users = User.objects.bulk_create(User(username=f"analyst-{number}") for number in range(count))
    source, now = Source.objects.create(name="Yard", place="/nowhere", is_enabled=False), timezone.now()
    source.recipients.set(users)
    source.alerts.create(source_name=source.name, is_fault=True, labels=["no signal"], at=now, last_at=now)
    people = []
    for user in users:
        (client := Client()).force_login(user)
        people.append((user.pk, client.cookies["vto_session"].value))
    return people


def open_run(
    people: Sequence[tuple[int, str]], clip: Path, clips: int, question: str
) -> tuple[list[Watcher], Callable[[], None]]:
    """Its watchers, and what sends the footage that it waits for."""
    from webapp.accounts.models import User
    from webapp.incidents import access, runs, uploads

    owner = User.objects.get(pk=people[0][0])
    case = access.open_case(owner, "Street")
    case.members.set(key for key, _ in people)
    contents = [unlike_any_other(clip) for _ in range(clips)]
    files = [uploads.begin(case, owner, "street.mp4", len(content)) for content in contents]
    run = runs.ask(case, owner, question)

    def send() -> None:
        for file, content in zip(files, contents, strict=True):
            uploads.receive(file, 0, [content])

    return [Watcher(session, str(case.pk), str(run.pk), str(files[0].pk)) for _, session in people], send


def unlike_any_other(clip: Path) -> bytes:
    """All that is derived from a file is cached by its hash."""
    copy = clip.with_stem("copy")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", "-i", clip, "-c", "copy", "-metadata", f"title={uuid4()}", copy], check=True
    )
    return copy.read_bytes()


def page_waits(url: str, watchers: Sequence[Watcher]) -> Iterator[float]:
    with httpx.Client(base_url=url, timeout=None, trust_env=False) as client:
        for page in cycle(PAGES):
            watcher, began = random.choice(watchers), time.perf_counter()
            client.get(page.format(case=watcher.case, run=watcher.run), headers=watcher.headers).raise_for_status()
            yield time.perf_counter() - began
            time.sleep(PAGE_EVERY_S)


def step_waits(watchers: Sequence[Watcher]) -> list[float]:
    from webapp.incidents.models import Run

    runs = Run.objects.filter(pk__in={watcher.run for watcher in watchers})
    assert {run.state for run in runs} == {"done"}, [run.error for run in runs]
    written = {str(run.pk): [step.created_at.timestamp() for step in run.steps.all()] for run in runs}
    return [at - since for each in watchers for at, since in zip(each.received_at, written[each.run], strict=True)]


def measure(
    site: Site, browser: Browser, people: list[tuple[int, str]], clip: Path, run_count: int, question: str
) -> None:
    async def watch_all() -> None:
        all_done = asyncio.Barrier(len(watchers))
        await asyncio.gather(*(watcher.watch(site.url, all_done) for watcher in watchers))

    clips = 1 if run_count > 1 else 4
    opened = [threads.submit(open_run, people[n::run_count], clip, clips, question).result() for n in range(run_count)]
    watchers = [watcher for group, _ in opened for watcher in group]
    idle = list(islice(page_waits(site.url, watchers), len(PAGES), 5 * len(PAGES)))
    real, page = Watcher(**vars(watchers[0]) | {"received_at": []}), pages.new_page(browser, site.url)
    page.context.add_cookies([{"name": "vto_session", "value": real.session, "url": site.url}])
    page.goto(f"/cases/{real.case}/")
    page.evaluate(NOTE_STEPS)
    crowd = threads.submit(asyncio.run, watch_all())
    site.wait_until(lambda: crowd.done() or all(watcher.is_watching for watcher in watchers))
    processes = [process_of(site, role) for role in ("web", "ingest", "agent")]
    began, used = time.perf_counter(), [sum(each.cpu_times()[:4]) for each in processes]
    threads.submit(lambda: [send() for _, send in opened])
    busy = list(takewhile(lambda _: not crowd.done(), page_waits(site.url, watchers)))
    crowd.result()
    taken_s = time.perf_counter() - began
    web, *workers = [
        (sum(each.cpu_times()[:4]) - before) / taken_s for each, before in zip(processes, used, strict=True)
    ]
    page.wait_for_selector(".report")
    real.received_at = page.evaluate("shownAt")
    page.close()
    rows = {
        "step to a socket": threads.submit(step_waits, watchers).result(),
        "step onto Chromium's page": threads.submit(step_waits, [real]).result(),
        "page": busy,
        "page, idle site": idle,
    }
    print(f"\n{len(watchers)} browsers on {run_count} run(s), for {taken_s:.0f} s; load {os.getloadavg()[0]:.1f}")
    web_mb = processes[0].memory_info().rss / 1e6
    print(f"Cores used: web {web:.2f}, workers {sum(workers):.2f}. Web memory {web_mb:.0f} MB")
    print(f"{'ms':28}{'count':>7}{'median':>8}{'p95':>8}{'most':>8}{'p95 / idle page':>17}")
    for name, waits in rows.items():
        median, p95, most = 1000 * np.percentile(waits, (50, 95, 100))
        print(
            f"{name:28}{len(waits):7}{median:8.0f}{p95:8.0f}{most:8.0f}{p95 / 1000 / np.percentile(idle, 95):17.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browsers", type=int, default=200)
    parser.add_argument("--runs", type=int, nargs="+", default=[1, 20], help="how many they are spread over, in turn")
    parser.add_argument("--ask", default="Is anything wrong here?")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(only=["web", "ingest", "agent"]) as site:
        clip = footage.fire_clip(Path(folder, "street.mp4"), 4, fire_from_s=2)
        attach(site)
        people = make_people(given.browsers)
        with pages.chromium() as browser:
            for run_count in given.runs:
                measure(site, browser, people, clip, run_count, given.ask)


if __name__ == "__main__":
    main()
