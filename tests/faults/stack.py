"""A real site to harm, with a disk of its own, a model server, and an admin at a browser and at the API."""

import hashlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import httpx
import psutil
import psycopg
from playwright.sync_api import BrowserContext
from psycopg.rows import dict_row

from tests import footage
from tests.e2e import pages
from tests.faults.gates import Gate
from tests.faults.model_server import ModelServer
from tests.site import Site, hooked_path
from webapp.launcher.ledger import Ledger
from webapp.launcher.site_home import published

T = TypeVar("T")
WORKERS = ("ingest", "agent", "proxy", "training")
LEASE_S = 3
HANG_LIMIT_S = 1800
DISK = "500m"
PATIENCE_S = pages.PATIENCE_MS / 1000


@dataclass
class Stack:
    site: Site
    folder: Path
    has_own_disk: bool
    model: ModelServer
    browser: BrowserContext
    client: httpx.Client
    kept: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of all that the site has acknowledged, by its address in the API."""

    def __post_init__(self) -> None:
        self.gates = self.folder / "gates"
        self.settings = published(self.site.home)
        self._clips = {
            "calm": footage.people_clip(self.folder / "calm.mp4", 1).read_bytes(),
            "fire": footage.fire_clip(self.folder / "fire.mp4", 3, fire_from_s=0).read_bytes(),
        }

    def clip(self, name: str, padding: int = 16) -> bytes:
        """With a hash of its own, so that no cache knows it."""
        return self._clips[name] + (padding + 8).to_bytes(4) + b"free" + os.urandom(padding)

    def gate(self, role: str, pattern: str, **terms: Any) -> Gate:
        return Gate(self.gates, role, pattern, **terms)

    def send(self, method: str, path: str, content: bytes | None = None, **body: object) -> Any:
        response = self.client.request(method, path, content=content, json=None if content else body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:500]}"
        return response.json() if response.content else None

    def get(self, path: str) -> Any:
        """Whenever the site next answers."""

        def answer() -> httpx.Response | None:
            with suppress(httpx.TransportError):
                return response if (response := self.client.get(path)).status_code not in (503, 507) else None

        return self.wait_until(answer, f"an answer to {path}").raise_for_status().json()

    def open_case(self, title: str) -> str:
        return self.send("POST", "/cases", title=title)["id"]

    def upload(self, case: str, name: str, content: bytes) -> str:
        file = self.send("POST", f"/cases/{case}/files", name=name, size_bytes=len(content))["id"]
        self.send("PATCH", f"/files/{file}?offset=0", content)
        self.kept[f"/files/{file}/original"] = sha256(content)
        return file

    def sql(self, statement: str) -> list[dict[str, Any]]:
        with psycopg.connect(self.settings["DATABASE_URL"], autocommit=True, row_factory=dict_row) as connection:
            return connection.execute(statement).fetchall()

    def jobs(self) -> list[dict[str, Any]] | None:
        """None while Postgres is away."""
        with suppress(psycopg.OperationalError):
            return self.sql("SELECT * FROM incidents_job")

    def process(self, name: str) -> psutil.Process:
        """Once there is one."""

        def find() -> psutil.Process | None:
            return next(each for stage in Ledger(self.site.home).read() for each in stage if each.name == name).find()

        return self.wait_until(find, f"a process for {name}")

    def wait_until(self, condition: Callable[[], T | None], what: str) -> T:
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert self.site.process.poll() is None, f"The site has stopped. It said:\n{self.site.output}"
            assert time.monotonic() < deadline, f"Waited in vain for {what}. The jobs are {self.jobs()}"
            time.sleep(0.2)
        return result


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def running() -> Iterator[Stack]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="vto-faults-"))).resolve()
        has_own_disk = stack.enter_context(_small_disk(folder / "disk"))
        (folder / "gates").mkdir()
        model = stack.enter_context(ModelServer())
        threading.Thread(target=model.serve_forever, daemon=True).start()
        stack.callback(model.shutdown)
        env = {
            "PYTHONPATH": hooked_path(),
            "FAULT_GATES": str(folder / "gates"),
            "VTO_LEASE_S": str(LEASE_S),
            "VTO_HANG_LIMIT_S": str(HANG_LIMIT_S),
            "VTO_POLICY": model.url,
            "VTO_TRAINING_NICE": "0",
        }
        site = stack.enter_context(Site(folder / "disk" / "home", env=env, only=["web", "beat", *WORKERS]))
        page = pages.new_page(stack.enter_context(pages.chromium()), site.url)
        pages.make_account(page, site.setup_link, "admin")
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        page.close()
        client = httpx.Client(
            base_url=f"{site.url}/api",
            cookies=cookies,
            headers={"X-CSRFToken": cookies["vto_csrf"], "Connection": "close"},
            timeout=PATIENCE_S,
            trust_env=False,
        )
        yield Stack(site, folder, has_own_disk, model, page.context, stack.enter_context(client))


@contextmanager
def _small_disk(folder: Path) -> Iterator[bool]:
    """A file system in memory, if this user may mount one."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK}", "tmpfs", str(folder)]
    is_mounted = subprocess.run(mount, capture_output=True, check=False).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
