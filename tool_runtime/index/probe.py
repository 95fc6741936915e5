"""What ingest makes of a file: its size and length, and all of it that cannot be seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from tool_runtime.errors import MediaError
from tool_runtime.index.scan import Health, scan
from tool_runtime.index.workers import map_parts
from tool_runtime.media import clock
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import Track, track_of
from tool_runtime.results import Probe, Unexamined
from tool_runtime.spans import Span, merge

CUT_SHORT_S = 0.5
MOST_WARNINGS = 20


class _NoViewer:
    def see(self, at_s: float, rgb: object) -> None:
        """A probe needs no pictures."""


def probe_of(media: Media) -> Probe:
    """Scan a file as ingest would, with no model."""
    return describe(media, list(map_parts(media, lambda media, part: scan(media, part, _NoViewer)[1])))[0]


def describe(media: Media, parts: Sequence[Health]) -> tuple[Probe, list[Unexamined]]:
    (width, height), frames = parts[0].size_wh, sum(part.frames for part in parts)
    if is_picture(media):
        unseen = [
            Unexamined(media=media.name, start_s=0, end_s=0, why="the picture is damaged") for _ in parts[0].damaged
        ]
        warnings = ["Part of the picture is damaged." for _ in unseen]
        return Probe(kind="picture", duration_s=0, width=width, height=height, frames=1, warnings=warnings), unseen
    if not frames:
        raise MediaError(media.name, "none of its frames can be decoded; it is damaged or encrypted")
    track = track_of(media)
    unseen = sorted(_unseen(media.name, track, parts), key=lambda stretch: stretch.start_s)
    warnings = [*_guesses(track), *(f"From {u.start_s:.2f} s to {u.end_s:.2f} s {u.why}." for u in unseen)]
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"There are {len(warnings) - MOST_WARNINGS} more such stretches."]
    probe = Probe(
        kind="video",
        duration_s=track.duration_s,
        width=width,
        height=height,
        frames=frames,
        gaps=track.gaps,
        warnings=warnings,
    )
    return probe, unseen


def _unseen(name: str, track: Track, parts: Sequence[Health]) -> Iterator[Unexamined]:
    header, end_s = track.header, track.duration_s
    for gap in track.gaps:
        yield Unexamined(media=name, start_s=gap[0], end_s=gap[1], why="nothing was recorded")
    for damage in merge([*(span for part in parts for span in part.damaged), *_skipped(track)]):
        yield Unexamined(media=name, start_s=damage[0], end_s=damage[1], why="the recording is damaged")

    claimed_s = round((header.claimed_end_s or 0) - max(0, track.zero_s), 3)
    slack_s = max(clock.GAP_S if header.sound_codec else CUT_SHORT_S, 2 * track.step_s)
    cut = header.ends_unreadable or track.packets["broken"][-1]
    if cut or claimed_s > end_s + slack_s:
        why = "the picture is missing, as the file is cut short"
        yield Unexamined(media=name, start_s=end_s, end_s=max(claimed_s, round(end_s + track.step_s, 3)), why=why)
        skips = [0] if track.keys[0] or _room_before(track, claimed_s - end_s) else header.skips_after
        if header.format == "avi" and skips:  # it has no stamps, so all after a lost frame comes early
            why = "frames are lost, so the times may be wrong"
            yield Unexamined(media=name, start_s=max(0, track.times_s[skips[0]]), end_s=end_s, why=why)
    elif header.format == "mov" and _leaves_frames_out(track, claimed_s):
        why = "frames are left out, as their times run past the length that the file states"
        yield Unexamined(media=name, start_s=0, end_s=end_s, why=why)

    lead_in = np.flatnonzero(~track.packets["hidden"][: track.keys[0]])
    if len(lead_in) * track.step_s > clock.GAP_S:
        why = f"{len(lead_in)} earlier frames cannot be decoded, as the file starts between key frames"
        yield Unexamined(media=name, start_s=0, end_s=0, what="the lead-in", why=why)
    elif header.claimed_end_s and _room_before(track, track.zero_s - len(lead_in) * track.step_s):
        why = f"the first {track.zero_s:.1f} s cannot be read, and times count from after them"
        yield Unexamined(media=name, start_s=0, end_s=0, what="the lead-in", why=why)
    if header.other_tracks:
        why = f"only the largest of {header.other_tracks + 1} video tracks is read; export each camera on its own"
        yield Unexamined(media=name, start_s=0, end_s=end_s, what="the other video tracks", why=why)


def _leaves_frames_out(track: Track, claimed_s: float) -> bool:
    """An honest trim hides a lead-in, and little else."""
    if track.header.claimed_frames > len(track.packets) and track.duration_s > claimed_s + clock.GAP_S:
        return True
    left_out = track.header.claimed_frames - len(track.shown) - int(track.shown.min())
    return left_out > max(len(track.shown), clock.GAP_S / track.step_s)


def _room_before(track: Track, missing_s: float) -> bool:
    """Whether the bytes before the first frame could have held that much footage."""
    bytes_per_s = track.packets["size"].sum() / (len(track.packets) * track.step_s)
    return bool(missing_s > clock.GAP_S and track.packets["pos"][0] > missing_s * bytes_per_s / 2)


def _skipped(track: Track) -> Iterator[Span]:
    """Where both bytes and time are unaccounted for, frames were lost, however few."""
    reached_s = np.maximum.accumulate(track.times_s)[track.header.skips_after]
    following_s = track.shown_s[np.minimum(track.places_at(reached_s) + 1, len(track.shown) - 1)]
    for start_s, end_s in zip((reached_s + track.step_s).tolist(), following_s.tolist(), strict=True):
        if end_s - start_s > track.step_s / 2 and start_s > 0:
            yield round(start_s, 3), round(end_s, 3)


def _guesses(track: Track) -> Iterator[str]:
    if track.header.rate_is_guess:
        yield f"The file states no times or frame rate, so {track.header.rate:g} frames a second is a guess."
    if track.resets.size:
        at_s = track.times_s[track.resets[0]]
        yield f"The recorder's clock jumps back {track.resets.size} time(s), first at {at_s:.2f} s; times here run on."
