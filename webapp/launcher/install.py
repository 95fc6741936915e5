"""Install the programs that are missing, with the first package manager that succeeds."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError
from webapp.launcher.postgres import postgres_for
from webapp.launcher.programs import FFMPEG, INSTALLED_MARK, REDIS, Program, programs_folder
from webapp.launcher.supervisor import Supervisor


def needed_programs(home: Path) -> list[Program]:
    """A service that the environment names need not be installed here."""
    postgres = [] if os.environ.get("DATABASE_URL") else [postgres_for(home)]
    redis = [] if os.environ.get("REDIS_URL") else [REDIS]
    return [*postgres, *redis, FFMPEG]


def install_missing(programs: list[Program], supervisor: Supervisor, say: Callable[[str], None]) -> None:
    for program in programs:
        if not program.find():
            _install(program, supervisor, say)


def _install(program: Program, supervisor: Supervisor, say: Callable[[str], None]) -> None:
    for name, installer in _installers():
        say(f"Installing {program.wanted} with {name}.")
        try:
            installer(name, program, supervisor)
        except LaunchError as error:
            say(str(error))
        if program.find():
            return
    raise LaunchError(
        f"{program.wanted} is missing and could not be installed. Put `{program.executables[0]}` on PATH, "
        "or install micromamba (or conda, or Homebrew) and try again."
    )


def _installers() -> Iterator[tuple[str, Callable[[str, Program, Supervisor], None]]]:
    """conda-forge comes first: it needs no privileges, and starts no system service."""
    if conda := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None):
        yield conda, _with_conda
    if shutil.which("brew") and os.geteuid() != 0:
        yield "brew", _with_brew
    if shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")):
        yield "apt-get", _with_apt


def _with_conda(conda: str, program: Program, supervisor: Supervisor) -> None:
    prefix = programs_folder() / re.sub(r"\W+", "-", f"{program.title} {program.major or ''}".strip().lower())
    umask = os.umask(0o022)  # the service account has to read them
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{prefix}.lock")
        supervisor.wait_until(lambda: _acquired(lock), float("inf"))
        try:
            if not program.find():  # another site may have installed it meanwhile
                shutil.rmtree(prefix, ignore_errors=True)
                options = ["--yes", "--override-channels", "--channel", "conda-forge", "--prefix", str(prefix)]
                supervisor.run_in_terminal(Command(conda, [conda, "create", *options, program.conda]))
                (prefix / INSTALLED_MARK).touch()
        finally:
            lock.release()
    except OSError as error:
        raise LaunchError(f"Cannot write to {prefix}: {error.strerror}. Set VTO_PROGRAMS to another folder.") from error
    finally:
        os.umask(umask)


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _with_brew(brew: str, program: Program, supervisor: Supervisor) -> None:
    supervisor.run_in_terminal(Command(brew, [brew, "install", program.brew]))


def _with_apt(apt: str, program: Program, supervisor: Supervisor) -> None:
    argv = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", apt]
    supervisor.run_in_terminal(Command(apt, [*argv, "update"]))
    supervisor.run_in_terminal(Command(apt, [*argv, "install", "--yes", "--no-install-recommends", program.apt]))
