"""Damage that Pillow paints over. It fills what it cannot read of a picture with grey or noise, and says nothing."""

import re
from contextlib import suppress

import av
import av.logging
from PIL.Image import open as open_image

from tool_runtime.errors import MediaError
from tool_runtime.media.container import open_video
from tool_runtime.media.demux import packets_of
from tool_runtime.media.source import Media
from tool_runtime.media.stills import FORMATS

BROKEN_SCAN = re.compile(r"overread|bad vlc|error (y=|dc|count)")


def is_spoilt(media: Media) -> bool:
    """Of a picture that can be read. The other formats hold nothing by which to tell."""
    with open_image(media.path, formats=FORMATS) as image:
        if image.format == "PNG":
            try:
                image.verify()
            except (OSError, SyntaxError):
                return True
        if image.format == "GIF":
            return not has_gif_trailer(media)
        return image.format in ("JPEG", "MPO") and _has_broken_scan(media)


def has_gif_trailer(media: Media) -> bool:
    """A GIF states no length, but it does mark its end."""
    with media.path.open("rb") as file:
        file.seek(max(0, media.path.stat().st_size - 4096))
        return file.read().rstrip(b"\0\r\n").endswith(b"\0;")


def _has_broken_scan(media: Media) -> bool:
    with suppress(MediaError), open_video(media) as (container, stream):
        with av.logging.Capture() as log, suppress(av.FFmpegError):
            if packet := next(packets_of(container, stream), None):
                packet.decode()
        return any(BROKEN_SCAN.search(line) for _, _, line in log)
    return False
