"""Check an installation. Nothing is installed, downloaded or started."""

import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tool_runtime.errors import InputError, ModelError
from tool_runtime.models.pull import missing
from webapp.launcher.environment import environment_faults
from webapp.launcher.errors import LaunchError
from webapp.launcher.install import needed_programs
from webapp.launcher.ledger import Ledger
from webapp.launcher.postgres import stored_password
from webapp.launcher.readiness import site_fault
from webapp.launcher.site_home import is_claimed, published, writable_home
from webapp.operations.presence import LOW_DISK_BYTES
from webapp.operations.roles import models_for


@dataclass(frozen=True)
class Check:
    ok: bool
    text: str
    """What was found and, for a fault, how to mend it."""


def checks() -> Iterator[Check]:
    try:
        home = writable_home()
    except LaunchError as error:
        yield Check(False, str(error))
        return
    yield from (Check(False, fault) for fault in environment_faults())
    for examine in (_home, _database, _programs, _models, _site):
        try:
            yield from examine(home)
        except (LaunchError, InputError, ModelError) as error:
            yield Check(False, str(error))
        except OSError as error:
            yield Check(False, f"Cannot use {error.filename}: {error.strerror}. Run as the owner of {home}")


def _home(home: Path) -> Iterator[Check]:
    if home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield Check(False, f"Other users can enter {home}. Close it with `chmod 700`.")
    free = shutil.disk_usage(home).free
    if free < LOW_DISK_BYTES:
        yield Check(False, f"Only {free / 1e9:.1f} GB is free for {home}. Make room, or move it and set VTO_HOME.")
    else:
        yield Check(True, f"The home is {home}, with {free / 1e9:.0f} GB free.")


def _database(home: Path) -> Iterator[Check]:
    if not os.environ.get("DATABASE_URL") and stored_password(home):
        yield Check(True, "The private database's password is in place.")


def _programs(home: Path) -> Iterator[Check]:
    for program in needed_programs(home):
        try:
            yield Check(True, f"{program.title} is in {program.require()}")
        except LaunchError as error:
            yield Check(False, str(error))


def _models(home: Path) -> Iterator[Check]:
    needed = models_for(published(home).get("VTO_ONLY", "agent").split(","))
    if roles := [role for role in missing() if needed is None or role in needed]:
        yield Check(False, f"These models are not ready: {', '.join(roles)}. Run `vto models pull`.")
    else:
        yield Check(True, "The models are ready.")


def _site(home: Path) -> Iterator[Check]:
    if not is_claimed(home):
        if names := Ledger(home).running():
            yield Check(False, f"A killed site left these running: {', '.join(names)}. `vto serve` clears them.")
        else:
            yield Check(True, "The site is not running. `vto serve` starts it.")
    elif not (settings := published(home)):
        yield Check(True, "The site is starting.")
    elif fault := site_fault(home):
        yield Check(False, f"The site is not well ({fault}). Unless it is just starting, see {home / 'logs'}")
    else:
        yield Check(True, f"The site is running at {settings['VTO_URL']}")
