"""The real stack on three machines that share only Postgres, Redis and a bucket."""

import secrets
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import psutil
import pytest

from tests import footage
from tests.buckets import Seaweed
from tests.e2e import pages
from tests.e2e.test_casework import downloaded, verify
from tests.faults.gates import Gate
from tests.site import Site
from tests.streams import eventually
from webapp.launcher.site_home import published

ROLES = ("ingest", "agent")
SECOND_PART, A_TOOL = r"-index-1\.npz$", r"-result\.json$"


class Worker:
    def __init__(self, folder: Path, env: dict[str, str], roles: Sequence[str]) -> None:
        self.gates = folder / "gates"
        self.gates.mkdir(parents=True)
        self.site = Site(folder / "home", env={**env, "FAULT_GATES": str(self.gates)}, only=roles)

    def lose(self) -> None:
        """As when its machine burns: every process at once, and the disk."""
        launcher = psutil.Process(self.site.process.pid)
        processes = [launcher, *launcher.children(recursive=True)]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.site.process.wait()
        shutil.rmtree(self.site.home)


@pytest.fixture
def start(tmp_path: Path) -> Iterator[tuple[Site, Callable[..., Worker]]]:
    """The web machine, and a way to start workers, which are not waited for."""
    with ExitStack() as stack:
        s3 = stack.enter_context(Seaweed(tmp_path / "s3"))
        env = {**s3.settings(), "VTO_SECRET_KEY": secrets.token_hex(32), "VTO_LEASE_S": "6", "VTO_POLICY": "playbook"}
        web = stack.enter_context(Site(env=env, only=["web", "beat"]))
        env |= {name: published(web.home)[name] for name in ("DATABASE_URL", "REDIS_URL", "VTO_URL")}

        def worker(name: str, roles: Sequence[str] = ROLES) -> Worker:
            made = Worker(tmp_path.resolve() / name, env, roles)
            made.site.start()
            stack.callback(made.site.close)
            return made

        yield web, worker


def two_parts(folder: Path) -> Path:
    """A still minute, and then a fire."""
    short, long = footage.fire_clip(folder / "short.mp4", 5, fire_from_s=1), folder / "yard.mp4"
    options = f"-vf tpad=start_duration=62:start_mode=clone -preset ultrafast -g {2 * footage.RATE}"
    subprocess.run(["ffmpeg", "-v", "error", "-i", short, *options.split(), long], check=True)
    return long


def test_two_workers_that_share_no_folder_finish_one_case_and_survive_the_loss_of_either(
    start: tuple[Site, Callable[..., Worker]], tmp_path: Path
) -> None:
    web, new_worker = start
    workers = [new_worker("a"), new_worker("b")]
    gates = {worker: Gate(worker.gates, "ingest", SECOND_PART) for worker in workers}
    with pages.chromium() as browser:
        page = pages.new_page(browser, web.url)

        def get(path: str) -> Any:
            return page.request.get(f"/api{path}").json()

        pages.make_account(page, web.setup_link, "admin")
        pages.open_case(page, "Yard")
        clip = two_parts(tmp_path)
        for worker in workers:
            worker.site.wait_until_ready()
        pages.add_files(page, clip)

        first = eventually(lambda: next((worker for worker in workers if gates[worker].holding()), None))
        (second,) = set(workers) - {first}
        first.lose()
        gates[second].open()
        in_a_run = Gate(second.gates, "agent", A_TOOL)
        pages.ask(page, "Is there a fire?")
        eventually(in_a_run.holding)
        second.lose()

        third = new_worker("c", (*ROLES, "proxy"))
        address = f"/runs/{page.url.partition('?run=')[2]}"
        third.site.wait_until(lambda: get(address)["state"] in ("done", "failed"))
        run = get(address)
        assert (run["state"], run["verdict"], run["not_examined"]) == ("done", "incident", [])
        (found,) = (step["result"]["findings"] for step in run["steps"] if step["tool"] == "detect_fire_smoke")
        assert max(finding["end_s"] for finding in found) > 63

        case = page.url.split("/")[4]
        eventually(lambda: page.locator("video").evaluate("video => video.readyState > 1"))
        page.locator("video").evaluate("video => { video.muted = true; video.currentTime = 64; return video.play() }")
        eventually(lambda: page.locator("video").evaluate("video => video.currentTime > 64.5"))

        page.get_by_role("link", name="Export", exact=True).click()
        page.get_by_role("button", name="Make bundle").click()
        bundle = downloaded(page, page.get_by_role("link", name="Download", exact=True), tmp_path / "bundle.zip")
        key = downloaded(page, page.get_by_role("link", name="public key"), tmp_path / "key.pem")
        assert verify(bundle, key).returncode == 0
        with ZipFile(bundle) as archive:
            assert clip.read_bytes() in map(archive.read, archive.namelist())

        assert list(third.site.home.glob("originals/*/*"))
        page.evaluate("async (id) => (await import('/static/js/api.js')).api('DELETE', `/cases/${id}`)", case)
        eventually(lambda: not list(third.site.home.glob("originals/*")))
