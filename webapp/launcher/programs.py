"""Find Postgres, Redis and ffmpeg, wherever a package manager or our own install has put them."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from webapp.launcher.account import service_account
from webapp.launcher.errors import LaunchError

HOMEBREW_PREFIXES = ("opt/homebrew", "usr/local", "home/linuxbrew/.linuxbrew")
INSTALLED_MARK = ".installed"


def programs_folder() -> Path:
    """Where our own installs go: one place for all of a user's sites. Root's must be open to the service account."""
    if chosen := os.environ.get("VTO_PROGRAMS"):
        return Path(chosen).expanduser().resolve()
    share = Path("/usr/local/share") if os.geteuid() == 0 else Path.home() / ".local/share"
    return share / "vto-programs"


@dataclass(frozen=True)
class Program:
    title: str
    executables: tuple[str, ...]
    """All must be in one folder. The first tells the version."""
    version_flag: str
    oldest: tuple[int, int]
    conda: str
    apt: str
    brew: str
    folders: tuple[str, ...] = ()
    """Patterns, from the root, of the places off PATH where distributions put it."""
    is_service: bool = True
    major: int | None = None

    def of_major(self, major: int) -> Self:
        """The same program held to one major version, as an existing database needs."""
        conda, brew = re.split(r"[<>=]", self.conda)[0], self.brew.partition("@")[0]
        return replace(self, major=major, conda=f"{conda}={major}", apt=f"{self.apt}-{major}", brew=f"{brew}@{major}")

    @property
    def wanted(self) -> str:
        if self.major:
            return f"{self.title} {self.major}"
        return f"{self.title} {self.oldest[0]}.{self.oldest[1]} or newer".replace(".0 ", " ")

    def find(self) -> Path | None:
        """The folder of the first copy that is whole, runs, and has a fitting version."""
        return next((folder for folder in self._candidates() if self._fits(folder)), None)

    def require(self) -> Path:
        if folder := self.find():
            return folder
        raise LaunchError(f"{self.wanted} is not installed. `vto serve` and `scripts/setup` install it.")

    def _candidates(self) -> Iterator[Path]:
        yield from (Path(folder).absolute() for folder in os.get_exec_path())
        if os.environ.get("VTO_SYSTEM_PROGRAMS") != "0":
            brewed = [f"{prefix}/opt/{self.brew.partition('@')[0]}*/bin" for prefix in HOMEBREW_PREFIXES]
            for pattern in (*self.folders, *brewed):
                yield from sorted(Path("/").glob(pattern), reverse=True)
        yield from (mark.parent / "bin" for mark in sorted(programs_folder().glob(f"*/{INSTALLED_MARK}")))

    def _fits(self, folder: Path) -> bool:
        if not all(shutil.which(folder / name) for name in self.executables):
            return False
        account = service_account() if self.is_service else None
        try:
            banner = subprocess.check_output(
                [folder / self.executables[0], self.version_flag],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                user=account.uid if account else None,
                group=account.gid if account else None,
                text=True,
                timeout=60,
            )
        except (OSError, subprocess.SubprocessError):
            return False
        number = re.search(r"(?:\) |v=|version n?)(\d+)\.(\d+)", banner.partition("\n")[0])
        if not number:  # a build from a development branch
            return self.major is None
        version = int(number[1]), int(number[2])
        return version[0] == self.major if self.major else version >= self.oldest


POSTGRES = Program(
    "Postgres",
    ("postgres", "initdb"),
    "--version",
    (14, 0),
    conda="postgresql>=14",
    apt="postgresql",
    brew="postgresql@17",
    folders=("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin"),
)
REDIS = Program("Redis", ("redis-server",), "--version", (6, 0), conda="redis-server", apt="redis-server", brew="redis")
FFMPEG = Program(
    "ffmpeg",
    ("ffmpeg", "ffprobe"),
    "-version",
    (5, 1),
    conda="ffmpeg>=5.1[build=gpl*]",  # the other build has no H.264 encoder
    apt="ffmpeg",
    brew="ffmpeg",
    is_service=False,
)


def put_ffmpeg_on_path() -> None:
    """`tool_runtime` looks for ffmpeg on PATH alone, in this process and in its children."""
    folder, first = FFMPEG.find(), shutil.which("ffmpeg")
    if folder and (first is None or Path(first).parent != folder):
        os.environ["PATH"] = os.pathsep.join([str(folder), *os.get_exec_path()])
