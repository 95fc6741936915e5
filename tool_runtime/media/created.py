"""The time of recording that a video's container states."""

from contextlib import suppress
from datetime import datetime

from tool_runtime.media.container import open_video
from tool_runtime.media.source import Media

TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
"""A phone keeps the first when it trims or shares a clip, and rewrites the second."""
YEARS = range(2001, 2100)
"""A clock that was never set counts from 1904, 1970 or 2000."""


def created_at(media: Media) -> datetime | None:
    """Naive where the tag names no zone, as in AVI."""
    with open_video(media) as (container, stream):
        tags = {name.lower(): value for name, value in (stream.metadata | container.metadata).items()}
    for text in (tags.get(name, "").strip() for name in TAGS):
        with suppress(ValueError):
            if ":" in text and (moment := datetime.fromisoformat(text)).year in YEARS:
                return moment
    return None
