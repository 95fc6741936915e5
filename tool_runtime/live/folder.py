"""Watch a folder: judge each file once, when it is complete."""

import logging
import math
import os
import stat
import time
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from tool_runtime.errors import InputError, MediaError, ModelError
from tool_runtime.live.recording import judge_recording
from tool_runtime.live.reports import Fault, Judged, Status
from tool_runtime.live.watch import Post, Watch
from tool_runtime.media.source import sha256_of

SCAN_EVERY_S = 2.0
STILL_S = 10.0
UNREADABLE_STILL_S = 120.0
"""A file that cannot be read may be a copy that has paused, and so gets longer."""
UNANSWERED_S = 120.0
"""A network share that has gone may block its reader for ever, with no error."""
LATE_S = 60.0
OVERLOADED_S = 600.0
MOST_FILES = 50_000
UNFINISHED = (".part", ".partial", ".filepart", ".tmp", ".temp", ".crdownload", ".download", "~")
SIDECARS = (".txt", ".log", ".json", ".xml", ".ini", ".db", ".idx", ".csv", ".srt", ".md5", ".sha256", ".m3u8", ".lock")
logger = logging.getLogger(__name__)


@dataclass
class _Waiting:
    path: Path
    modified: float
    since: float
    patience_s: float


def files_under(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Links are not followed, so nothing outside the folder is read."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError) or error.filename == str(root):
            raise error

    for parent, folders, names in os.walk(root, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "lost+found"]
        for name in names:
            if not name.startswith(".") and not name.lower().endswith(UNFINISHED + SIDECARS):
                with suppress(FileNotFoundError):
                    if stat.S_ISREG((found := Path(parent, name).lstat()).st_mode):
                        yield Path(parent, name), found


def signature_of(path: Path, found: os.stat_result) -> str:
    """Changes with any write, and with the permissions, so that a mended file is tried again."""
    return f"{path!a}:{found.st_size}:{found.st_mtime_ns}:{found.st_mode}"


def _being_written() -> set[Path]:
    """By the processes of this machine that we may see."""
    opened = (file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ())
    return {Path(file.path) for file in opened if getattr(file, "mode", "r") != "r"}


class Folder(Watch):
    def __init__(self, root: Path, post: Post, signatures: Set[str], hashes: Set[str]) -> None:
        """The signatures and hashes are of files that were taken earlier."""
        super().__init__(post)
        self._root, self._signatures, self._hashes = root, set(signatures), set(hashes)
        self._waiting: dict[str, _Waiting] = {}
        self._ready_since: list[float] = []
        self._unreachable = ""
        self._listing_since = math.inf
        self._is_ready = False

    def start(self) -> None:
        self.keep(self._run)

    def status(self) -> Status:
        waiting = self._ready_since
        lag_s = time.monotonic() - min(waiting) if waiting else 0.0
        strain = f"{len(waiting)} waiting, the first for {lag_s / 60:.0f} min" if lag_s > LATE_S else ""
        is_stuck = time.monotonic() - self._listing_since > UNANSWERED_S
        causes: dict[Fault, str] = {
            "dead": "the folder does not answer" if is_stuck else self._unreachable,
            "broken": self.failure,
            "overloaded": strain if lag_s > OVERLOADED_S else "",
        }
        return Status(self._is_ready, {fault: why for fault, why in causes.items() if why}, strain, lag_s)

    def _run(self) -> None:
        self.post.new_sentry()
        has_taken = self.take_next(time.monotonic())
        self.failure = ""
        if not has_taken:
            self.stopped.wait(SCAN_EVERY_S)

    def take_next(self, now: float) -> bool:
        """The newest complete file goes first, so that a backlog never delays what is happening now."""
        self._listing_since = time.monotonic()
        self._scan(now)
        ready = {key: file for key, file in self._waiting.items() if now - file.since >= file.patience_s}
        written = _being_written() if ready else set()
        self._listing_since = math.inf
        ready = {key: file for key, file in ready.items() if file.path not in written}
        self._ready_since = [file.since + file.patience_s for file in ready.values()]
        if not ready:
            return False
        signature, file = max(ready.items(), key=lambda pair: pair[1].modified)
        with suppress(FileNotFoundError):
            judged = self._judge(signature, file)
            if judged and signature_of(file.path, file.path.lstat()) == signature and not self.stopped.is_set():
                self._signatures.add(signature)
                self._hashes.add(judged.sha256)
                self.post.tell(judged)
        return True

    def _scan(self, now: float) -> None:
        waiting = {}
        try:
            for count, (path, found) in enumerate(files_under(self._root)):
                if count >= MOST_FILES:
                    raise InputError(f"it holds over {MOST_FILES:,} files, and the rest are not seen")
                if (key := signature_of(path, found)) not in self._signatures:
                    waiting[key] = self._waiting.get(key) or _Waiting(path, found.st_mtime, now, STILL_S)
            self._unreachable = ""
        except OSError as error:
            self._unreachable = f"the folder cannot be read ({error.strerror})"
        except InputError as error:
            self._unreachable = str(error)
        self._waiting, self._is_ready = waiting, True

    def _judge(self, signature: str, file: _Waiting) -> Judged | None:
        judged = Judged(file.path, signature, "")
        try:
            judged = replace(judged, sha256=sha256_of(file.path))
            if judged.sha256 in self._hashes:
                return replace(judged, note="the same footage was taken before")
            return judge_recording(judged, file.modified, self.post, self.stopped)
        except (MediaError, PermissionError) as error:
            if file.patience_s < UNREADABLE_STILL_S:
                file.patience_s = UNREADABLE_STILL_S
                return None
            return replace(judged, fault=error.cause if isinstance(error, MediaError) else "it may not be read")
        except (FileNotFoundError, InputError, ModelError):
            raise
        except Exception as error:  # or one odd file would hold up all that are older
            logger.exception("A file of a watched folder could not be judged")
            return replace(judged, sha256="", fault=f"the watcher met a fault ({type(error).__name__}); see its log")
