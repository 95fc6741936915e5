"""Name the kind of place, by zero-shot matching of the index's embeddings."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, StringConstraints, field_validator

from tool_runtime.results import Finding
from tool_runtime.spans import overlap
from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage

RUNNER_UP_SHARE = 0.2
"""Places after the best are named only if they are this likely."""

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class SceneArguments(Arguments):
    labels: Annotated[list[Label], Field(min_length=2, max_length=400)] | None = Field(
        None, description="The places to choose among"
    )

    @field_validator("labels", mode="before")
    @classmethod
    def _split_at_commas(cls, labels: object) -> object:
        return labels.split(",") if isinstance(labels, str) else labels


def examine(footage: "Footage", arguments: SceneArguments) -> Evidence:
    from tool_runtime.vision.places import PLACES, place_shares

    samples, places = footage.samples, list(dict.fromkeys(arguments.labels or PLACES))
    unseen = [(stretch.start_s, stretch.end_s) for stretch in footage.index.unseen]
    seen = [not any(overlap((at_s, at_s), span) for span in unseen) for at_s in samples.times_s.tolist()]
    if not any(seen):
        return Evidence(0.0, doubt="no picture is clear enough to tell the place")
    times_s, shares = samples.times_s[seen], place_shares(samples.embeddings, places)[samples.rows[seen]]
    overall = shares.mean(axis=0).clip(0, 1)
    best, *others = np.argsort(-overall).tolist()
    findings = [
        Finding(
            label=places[column],
            score=round(float(overall[column]), 4),
            media=footage.media.name,
            start_s=footage.span[0],
            end_s=footage.span[1],
            at_s=float(times_s[shares[:, column].argmax()]),
        )
        for column in [best, *(column for column in others if overall[column] >= RUNNER_UP_SHARE)]
    ]
    return Evidence(findings[0].score, findings)


TOOL = Tool(
    name="recognize_scene",
    description="Name the kind of place.",
    subject="place",
    arguments=SceneArguments,
    examine=examine,
)
