"""A real `vto serve` on a free port, for tests and benchmarks."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from webapp.launcher.ledger import Ledger
from webapp.launcher.ports import LOOPBACK, Port
from webapp.operations.roles import ROLES

VTO = Path(sys.executable).with_name("vto")
PATIENCE_S = 900.0
"""Only ends a test that hangs: the first start on a machine downloads models."""


def is_site_setting(name: str) -> bool:
    """Whether an environment variable could point a test at a developer's own site. Where programs lie cannot."""
    if name in ("VTO_PROGRAMS", "VTO_SYSTEM_PROGRAMS"):
        return False
    return name in ("DATABASE_URL", "REDIS_URL") or name.startswith(("VTO_", "CELERY_", "DJANGO_", "PG"))


def hooked_path() -> str:
    """A PYTHONPATH under which processes run `tests/hook`."""
    return os.pathsep.join(filter(None, [str(Path(__file__).with_name("hook")), os.environ.get("PYTHONPATH")]))


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not is_site_setting(name)}


class Site:
    """`with Site() as site:` gives a site that is up and warm. A home that it made itself is removed afterwards."""

    def __init__(
        self,
        home: Path | None = None,
        *,
        port: int = 0,
        env: Mapping[str, str] | None = None,
        only: Sequence[str] = ROLES,
    ) -> None:
        self.only = only
        self._scratch = Path(tempfile.mkdtemp(prefix="vto-site-"))
        self._terminal = self._scratch / "terminal.txt"
        self.home = home or self._scratch / "home"
        self.port = port or Port().release()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.env = {**clean_environment(), "VTO_HOME": str(self.home), **(env or {})}

    def __enter__(self) -> Self:
        self.start()
        try:
            self.wait_until_ready()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output(self) -> str:
        """What the terminal has shown since the last start."""
        return self._terminal.read_text(errors="replace")

    @property
    def setup_link(self) -> str:
        """The one-time link for making the admin; empty if there was an admin when the site started."""
        found = re.search(r"one-time link.*?(http\S+)", self.output, re.DOTALL)
        return found[1] if found else ""

    def start(self) -> None:
        with self._terminal.open("wb") as terminal:
            self.process = subprocess.Popen(
                [VTO, "serve", "--port", str(self.port), "--only", ",".join(self.only)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=terminal,
                stderr=terminal,
            )

    def wait_until_ready(self) -> None:
        self.wait_until(lambda: "Press Ctrl-C" in self.output)

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The site ended or hung. It said:\n{self.output}")
            time.sleep(0.05)

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(120)
        finally:
            self.process.kill()
            ledger = Ledger(self.home)
            ledger.stop(ledger.read())
            shutil.rmtree(self._scratch)
