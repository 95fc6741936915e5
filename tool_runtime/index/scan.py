"""Decode one part of a file, as little of it as is safe, and note what could not be read."""

from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tool_runtime.index import plan
from tool_runtime.index.samples import SAMPLE_SIDE_PX
from tool_runtime.media.decoder import Decoded, decode_chosen, decode_run
from tool_runtime.media.demux import PacketReader
from tool_runtime.media.frames import frames_at
from tool_runtime.media.hardware import hardware_decoder
from tool_runtime.media.source import Media
from tool_runtime.media.spoilage import is_spoilt
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import Track, track_of
from tool_runtime.media.upright import Painter, Rgb, fitted_wh
from tool_runtime.spans import Span, merge


class Health(BaseModel):
    """How much of a part can be read."""

    size_wh: tuple[int, int]
    frames: int
    damaged: list[Span] = []


class Viewer(Protocol):
    def see(self, at_s: float, rgb: Rgb) -> None: ...


V = TypeVar("V", bound=Viewer)


def count_parts(media: Media) -> int:
    return 1 if is_picture(media) else len(plan.part_bounds(track_of(media)))


def scan(media: Media, part: int, new_viewer: Callable[[], V]) -> tuple[V, Health]:
    """Show the part's samples to a viewer. At any sign of damage, start again and decode every frame."""
    if is_picture(media):
        viewer, (frame,) = new_viewer(), frames_at(media, [0.0], SAMPLE_SIDE_PX)
        viewer.see(frame.at_s, frame.rgb)
        return viewer, Health(size_wh=frame.full_wh, frames=1, damaged=[(0.0, 0.0)] if is_spoilt(media) else [])
    scanner = _Scanner(media, track_of(media), part, new_viewer)
    return scanner.quickly() or scanner.thoroughly()


class _Scanner(Generic[V]):
    def __init__(self, media: Media, track: Track, part: int, new_viewer: Callable[[], V]) -> None:
        self._media, self._track, self._new_viewer = media, track, new_viewer
        first, stop = plan.part_bounds(track)[part]
        self._packets, self._times_s = track.shown[first:stop], track.shown_s[first:stop]
        self._broken = track.packets["broken"][self._packets]
        self._places = plan.sample_places(track, first, stop)
        self._size_wh = track.size_wh
        self._painter = Painter(track.header, fitted_wh(*self._size_wh, SAMPLE_SIDE_PX))

    def quickly(self) -> tuple[V, Health] | None:
        if plan.decodes_everything(self._track) or self._broken.any():
            return None
        viewer, seen = self._new_viewer(), 0
        with PacketReader(self._media, self._track, hardware_decoder()) as reader:
            for decoded in decode_chosen(reader, self._track, self._places):
                if decoded.is_damaged:
                    return None
                viewer.see(decoded.at_s, self._painter.rgb(decoded.frame))
                seen += 1
        return (viewer, Health(size_wh=self._size_wh, frames=len(self._packets))) if seen == len(self._places) else None

    def thoroughly(self) -> tuple[V, Health]:
        viewer, due_s = self._new_viewer(), self._track.shown_s[self._places].tolist()[::-1]
        frames, intact_s = 0, []
        for decoded in self._every_frame():
            frames += 1
            if not decoded.is_damaged:
                intact_s.append(decoded.at_s)
            if due_s and decoded.at_s >= due_s[-1]:  # the next frame stands in for one that was lost
                viewer.see(decoded.at_s, self._painter.rgb(decoded.frame))
                while due_s and decoded.at_s >= due_s[-1]:
                    due_s.pop()
        bad = self._broken | ~np.isin(self._times_s, intact_s)
        return viewer, Health(size_wh=self._size_wh, frames=frames, damaged=self._spoilt_by(self._packets[bad]))

    def _every_frame(self) -> Iterator[Decoded]:
        keys = self._track.keys
        key = max(0, int(np.searchsorted(keys, self._packets.min(), side="right")) - 1)
        first = keys[max(0, key - 1) if self._track.header.reorders else key]  # a group may lean on the one before
        with PacketReader(self._media, self._track) as reader:
            for decoded in decode_run(reader, self._track, int(first), int(self._packets.max()) + 1):
                if self._times_s[0] <= decoded.at_s <= self._times_s[-1]:
                    yield decoded

    def _spoilt_by(self, packets: NDArray[np.intp]) -> list[Span]:
        """Frames build on those before, so damage lasts from the last good frame until the next key frame."""
        track = self._track
        key_times_s = np.append(track.times_s[track.keys], track.duration_s)
        at_s = track.times_s[packets]
        starts_s = np.minimum(track.shown_s[np.maximum(track.places_at(at_s) - 1, 0)] + track.step_s, at_s)
        ends_s = key_times_s[np.minimum(np.searchsorted(key_times_s, at_s, side="right"), len(key_times_s) - 1)]
        return merge(zip(starts_s.round(3).tolist(), ends_s.round(3).tolist(), strict=True))
