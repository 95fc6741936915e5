"""A site's home as the launcher sees it: one copy at a time, and the addresses of the copy that runs."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tool_runtime.home import home
from webapp.launcher.errors import LaunchError
from webapp.launcher.files import write_private

LOCK_WAIT_S = 1.0  # `vto doctor` holds the lock for an instant


def writable_home() -> Path:
    try:
        path = home()
    except OSError as error:
        raise LaunchError(f"Cannot make {error.filename}: {error.strerror}. Set VTO_HOME to another folder.") from error
    if not os.access(path, os.W_OK | os.X_OK):
        raise LaunchError(f"This user cannot write to {path}. Run as its owner, or set VTO_HOME to another folder.")
    return path


def _lock(path: Path) -> FileLock:
    return FileLock(path / "run" / "serve.lock")


def _addresses(path: Path) -> Path:
    return path / "run" / "env"


def unfinished_restore(path: Path) -> Path:
    return path / "restoring.json"


def refuse_half_restored(path: Path) -> None:
    if unfinished_restore(path).exists():
        raise LaunchError(f"A restore into {path} has not finished. Let it end, or run `vto restore` again.")


@contextmanager
def claim(path: Path, *, to_restore: bool = False) -> Iterator[None]:
    """Hold the home. The system lets go of the lock however we end, so it is never stale."""
    if not to_restore:
        refuse_half_restored(path)
    lock = _lock(path)
    try:
        lock.acquire(LOCK_WAIT_S)
    except Timeout:
        address = published(path).get("VTO_URL")
        state = f"running at {address}" if address else "starting, or being backed up or restored"
        raise LaunchError(f"The site in {path} is already {state}. Stop it first, or set another VTO_HOME.") from None
    try:
        _addresses(path).unlink(missing_ok=True)
        yield
    finally:
        _addresses(path).unlink(missing_ok=True)
        lock.release()


def is_claimed(path: Path) -> bool:
    try:
        with _lock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


def publish(path: Path, settings: Mapping[str, str]) -> None:
    """Leave the running site's settings where its owner's shell can source them."""
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in settings.items()]
    write_private(_addresses(path), "".join(lines))


def published(path: Path) -> dict[str, str]:
    try:
        words = shlex.split(_addresses(path).read_text())
    except FileNotFoundError:
        return {}
    return dict(word.split("=", 1) for word in words if word != "export")
