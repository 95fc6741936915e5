"""The site's lock file, which says what fills each role. An entry changes only when the site asks."""

import json
import sys
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from tool_runtime.cache import replacing
from tool_runtime.errors import ModelError
from tool_runtime.home import home
from tool_runtime.models.roles import Choice, role_named
from tool_runtime.models.sources import Pin, absent_files, fetch, has_changed


def lock_file() -> Path:
    return home() / "models.lock.json"


def pins() -> dict[str, Pin]:
    path = lock_file()
    try:
        stat = path.stat()
        return dict(_read(path, stat.st_ino, stat.st_mtime_ns, stat.st_size))
    except FileNotFoundError:
        return {}


@lru_cache(maxsize=1)
def _read(path: Path, *_version: int) -> dict[str, Pin]:
    try:
        return {role: Pin(**fields) for role, fields in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is damaged. Restore it, or delete it and run `vto models pull`.") from error


def record(role: str, pin: Pin, *, replace: bool) -> Pin:
    """Write a role's entry, and return the one that holds: without `replace`, an earlier one wins."""
    with FileLock(home() / ".models.writing"):
        entries = pins() | {role: pin} if replace else {role: pin} | pins()
        with replacing(lock_file()) as scratch:
            scratch.write_text(json.dumps({name: asdict(entries[name]) for name in sorted(entries)}, indent=2) + "\n")
    return entries[role]


def pinned(role: str) -> Pin:
    """The role's entry. An empty role is filled first."""
    return pins().get(role) or record(role, _first_available(role), replace=False)


def model_id(role: str) -> str:
    """`name@revision`. Loads no model, and needs no network once the role is pinned."""
    return pinned(role).id


def on_disk(role: str) -> Pin:
    """The role's entry, with its files in place and unchanged."""
    pin, needs = pinned(role), role_named(role)
    if not pin.is_local:
        try:
            return fetch(Choice(pin.name, pin.revision), needs)
        except ModelError as error:
            raise ModelError(f"{error} {_advice(role)}") from error
    if absent_files(pin, needs) or has_changed(pin, needs):
        raise ModelError(
            f"{pin.name} has changed or gone since it was chosen. Put it back, or run `vto models use {role} FOLDER`."
        )
    return pin


def _first_available(role: str) -> Pin:
    needs = role_named(role)
    refusals: list[str] = []
    for choice in needs.choices:
        try:
            pin = fetch(choice, needs)
        except ModelError as error:
            refusals.append(str(error))
            continue
        if refusals:
            print(f"{role}:", *refusals, f"Taking {pin.name} instead.", file=sys.stderr)
        return pin
    raise ModelError(" ".join([*refusals, _advice(role)]))


def _advice(role: str) -> str:
    return f"Check the network and run `vto models pull`, or name a local copy with `vto models use {role} FOLDER`."
