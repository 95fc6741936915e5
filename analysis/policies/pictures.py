"""The same chat as `analysis.prompts` writes, with the observations' pictures, for a policy that can see."""

import base64
from collections.abc import Iterator
from typing import Any

from analysis.episode import Episode
from analysis.prompts import messages
from analysis.wording import quoted
from tool_runtime.errors import InputError
from tool_runtime.results import PictureRef

MOST_IN_A_STEP, MOST_PICTURES = 2, 16
"""Each costs up to a few thousand tokens."""


def messages_with_pictures(episode: Episode, brief: bool = False) -> list[dict[str, Any]]:
    """The earliest pictures are kept, so that a later state's messages still begin with an earlier state's."""
    chat: list[dict[str, Any]] = [dict(message) for message in messages(episode, brief)]
    room = MOST_PICTURES
    for step, observation in zip(episode.steps, chat[3::2], strict=True):
        if shown := [ref for ref in step.result.pictures if ref.media in episode.library][: min(room, MOST_IN_A_STEP)]:
            parts = [part for ref in shown for part in _parts(ref, episode)]
            observation["content"] = [{"type": "text", "text": observation["content"]}, *parts]
            room -= len(shown)
    return chat


def _parts(ref: PictureRef, episode: Episode) -> Iterator[dict[str, Any]]:
    from tool_runtime.media.pictures import render

    try:
        jpeg = render(episode.library[ref.media], ref)
    except InputError:  # the text stands alone, so a damaged frame need not end the run
        return
    yield {"type": "text", "text": f"Picture from {quoted(ref.media)}: {quoted(ref.caption)}"}
    yield {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
