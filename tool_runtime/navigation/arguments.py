"""What the navigation tools take. The web process imports this, so it stays light."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from tool_runtime.tools.base import Arguments


def _as_list(value: object) -> object:
    """Forms and command lines give a box as text."""
    return re.split(r"[,\s]+", value.strip("[]() ")) if isinstance(value, str) else value


Pixel = Annotated[float, Field(allow_inf_nan=False)]


class TextArguments(Arguments):
    text: str | None = Field(None, max_length=200, description='What to look for, such as "white van arrives"')


class BoxArguments(TextArguments):
    box: Annotated[tuple[Pixel, Pixel, Pixel, Pixel] | None, BeforeValidator(_as_list)] = Field(
        None, description="x1, y1, x2, y2 in pixels of the frame at start_s"
    )


class QuestionArguments(Arguments):
    text: str | None = Field(None, max_length=500, description="A question about the picture")
