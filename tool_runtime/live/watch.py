"""What a camera's watch and a folder's have in common."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import cv2

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError, ModelError
from tool_runtime.live.orders import Hours
from tool_runtime.live.reports import Judged, Seen, Status
from tool_runtime.live.sentry import Sentry
from tool_runtime.media.upright import Rgb

RETRY_S = 5.0
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Post:
    new_sentry: Callable[[], Sentry]
    """Called in the watch's own thread, since it may load models."""
    hours: Hours | None
    folder: Path
    """For the ring of footage and the latest picture."""
    tell: Callable[[Seen | Judged], None]

    def is_on_duty(self, at: float) -> bool:
        return self.hours is None or self.hours.include(datetime.fromtimestamp(at, UTC))

    def show(self, rgb: Rgb) -> None:
        with suppress(OSError), replacing(self.folder / "latest.jpg") as scratch:
            scratch.write_bytes(jpeg_of(rgb))


def jpeg_of(rgb: Rgb) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()


class Watch(ABC):
    def __init__(self, post: Post) -> None:
        self.post = post
        self.stopped = threading.Event()
        self.failure = ""
        """Why judging last failed. Whoever next succeeds clears it."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def status(self) -> Status: ...

    def stop(self) -> None:
        self.stopped.set()

    def keep(self, work: Callable[[], None]) -> None:
        """Run in a thread until stopped, and again after any fault."""

        def loop() -> None:
            while not self.stopped.is_set():
                try:
                    work()
                except Exception as error:
                    plain = isinstance(error, InputError | ModelError)
                    failure = str(error) if plain else f"the watcher met a fault ({type(error).__name__}); see its log"
                    if failure != self.failure:
                        logger.exception("A watch failed, and will go on trying")
                    self.failure = failure
                    self.stopped.wait(RETRY_S)

        threading.Thread(target=loop, name=work.__name__, daemon=True).start()
