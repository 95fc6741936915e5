"""Put the original's sound on a proxy."""

import logging
from pathlib import Path

import ffmpeg

from tool_runtime.media.source import Media
from tool_runtime.media.track import Track

logger = logging.getLogger(__name__)


def add_sound(media: Media, track: Track, proxy: Path) -> None:
    """Sound that cannot be read leaves the proxy silent: the picture is what is examined."""
    header, voiced = track.header, proxy.with_name(f"voiced-{proxy.name}")
    # With the file's own stamps, gaps stay gaps. Where they jump back, ffmpeg's repair is closer to ours.
    own_stamps = not track.resets.size
    shift = {"itsoffset": f"{-track.zero_s:.6f}"} if own_stamps else {}
    original = ffmpeg.input(f"file:{media.path}", format=header.format, protocol_whitelist="file", **shift)
    if header.sound_codec == "aac" and own_stamps and not track.gaps:
        codec = {"acodec": "copy"}
    else:
        codec = {"acodec": "aac", "aac_coder": "fast", "af": "aresample=async=1:first_pts=0"}
    output = ffmpeg.output(
        ffmpeg.input(f"file:{proxy}").video, original["a:0"], f"file:{voiced}", format="mp4", vcodec="copy", **codec
    )
    try:
        output.global_args("-nostdin", "-v", "error", *(["-copyts"] if own_stamps else [])).run(capture_stderr=True)
    except ffmpeg.Error as error:
        logger.warning("The sound of %s is left out: %s", media.name, error.stderr[-500:].decode(errors="replace"))
    else:
        voiced.replace(proxy)
