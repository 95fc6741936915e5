"""Watch one stream. One thread receives and records it, so that a slow judge never costs footage; another judges."""

import time
from collections import deque
from contextlib import closing, suppress
from typing import NamedTuple

import av

from tool_runtime.live.pace import LATE_S, Pulse, Strain
from tool_runtime.live.picture import PictureCheck
from tool_runtime.live.reports import Fault, Seen, Sighting, Status
from tool_runtime.live.ring import Recorder
from tool_runtime.live.sampler import Sampler
from tool_runtime.live.stream import Chunk, KeyFrames, StreamError, connect, is_segmented
from tool_runtime.live.watch import Post, Watch, jpeg_of
from tool_runtime.media.upright import Rgb

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 10.0
KNOWN_KEY_FRAMES = 60
POLL_S = 0.05
DROP_AFTER_S = 15.0
UNDECODED_S = 60.0
REPEAT_EVERY_S = 5.0
SHOW_EVERY_S = 5.0


class _Queued(NamedTuple):
    sampler: Sampler
    chunk: Chunk
    since: float


class Camera(Watch):
    def __init__(self, address: str, post: Post, any_certificate: bool = False) -> None:
        super().__init__(post)
        self._address, self._any_certificate = address, any_certificate
        self._known: KeyFrames = deque(maxlen=KNOWN_KEY_FRAMES)
        self._backlog: deque[_Queued] = deque()
        self._pulse, self._strain = Pulse(time.monotonic()), Strain()
        self._picture_faults: dict[Fault, str] = {}
        self._unrecorded = ""
        self._is_ready = False
        self._unsampled_since: float | None = None
        self._told: dict[tuple[str, str, str], float] = {}
        self._shown_s = float("-inf")

    def start(self) -> None:
        self.keep(self._receive)
        self.keep(self._judge)

    def status(self) -> Status:
        now, lag_s = time.monotonic(), self._lag_s()
        if self._is_ready:
            self._strain.lag(now, lag_s)
        faults = dict(self._picture_faults)
        if self._unsampled_since and now - self._unsampled_since > UNDECODED_S and not self.failure:
            faults["blind"] = "footage arrives, but no picture of it has been judged for a minute"
        if self._strain.has_lasted(now):
            faults["overloaded"] = self._strain.how(now)
        if why := self._pulse.why_dead(now):
            faults = {"dead": why}
        if why := self.failure or self._unrecorded:
            faults["broken"] = why
        return Status(self._is_ready, faults, self._strain.how(now), lag_s, self._strain.missed_s)

    def _lag_s(self) -> float:
        with suppress(IndexError):
            return time.monotonic() - self._backlog[0].since
        return 0.0

    def _receive(self) -> None:
        pause_s = FIRST_PAUSE_S
        while not self.stopped.is_set():
            began, cause = time.monotonic(), "the stream stopped"
            try:
                self._receive_once()
            except StreamError as error:
                cause = str(error)
            self._pulse.broke(cause)
            self._unsampled_since = None
            lasted = time.monotonic() - began > LONGEST_PAUSE_S
            pause_s = FIRST_PAUSE_S if lasted else min(1.5 * pause_s, LONGEST_PAUSE_S)
            self.stopped.wait(pause_s)

    def _receive_once(self) -> None:
        with (
            connect(self._address, self._known, self._any_certificate) as (track, chunks),
            closing(Recorder(self.post.folder, track)) as recorder,
        ):
            sampler, is_whole = Sampler(track, is_segmented(self._address)), True
            for chunk in chunks:
                if self.stopped.is_set():
                    return
                now = time.monotonic()
                self._pulse.beat(now)
                self._unsampled_since = self._unsampled_since or now
                self._record(recorder, chunk)
                if self._lag_s() > DROP_AFTER_S:
                    self._backlog.clear()
                    is_whole = False
                if is_whole := is_whole or chunk.is_key:
                    self._backlog.append(_Queued(sampler, chunk, now))

    def _record(self, recorder: Recorder, chunk: Chunk) -> None:
        """A full disk must not stop the judging."""
        if self._unrecorded and not chunk.is_key:
            return
        try:
            recorder.write(chunk)
        except (OSError, ValueError, av.FFmpegError) as error:
            recorder.close()
            self._unrecorded = f"its footage cannot be recorded ({getattr(error, 'strerror', 'unknown codec')})"
        else:
            self._unrecorded = ""

    def _judge(self) -> None:
        sentry, check = self.post.new_sentry(), PictureCheck()
        previous: _Queued | None = None
        at_s, is_thinned = 0.0, False
        while not self.stopped.is_set():
            try:
                queued = self._backlog.popleft()
            except IndexError:
                self.stopped.wait(POLL_S)
                continue
            sampler, chunk, since = queued
            is_late, is_on_duty = time.monotonic() - since > LATE_S, self.post.is_on_duty(chunk.arrived)
            if is_thinned := not chunk.is_key and (is_thinned or is_late):
                continue
            is_quiet = sentry.is_quiet or not is_on_duty
            if (rgb := sampler.sample(chunk, is_quiet=is_quiet, is_newest=not self._backlog)) is None:
                continue
            if previous and previous.sampler is sampler:
                at_s += (step_s := chunk.decode_s - previous.chunk.decode_s)
                self._strain.step(time.monotonic(), step_s)
            elif previous:
                at_s += max(POLL_S, since - previous.since)
            previous = queued
            if is_on_duty:
                self._tell(sentry.see(at_s, rgb, is_hurried=is_late), at_s, chunk.arrived, rgb)
            self._picture_faults = check.faults(at_s, rgb) if is_on_duty else {}
            self._is_ready, self._unsampled_since, self.failure = True, None, ""
            if abs(at_s - self._shown_s) >= SHOW_EVERY_S:
                self._shown_s = at_s
                self.post.show(rgb)

    def _tell(self, sightings: list[Sighting], at_s: float, arrived: float, rgb: Rgb) -> None:
        for sighting in sightings:
            key = (sighting.kind, sighting.zone, sighting.label)
            if abs(at_s - self._told.get(key, float("-inf"))) >= REPEAT_EVERY_S:
                self._told[key] = at_s
                self.post.tell(Seen(sighting, arrived, arrived, jpeg_of(rgb)))
