"""Words, or a box on a frame, as something that the shards can be compared with."""

from uuid import uuid4

import numpy as np

from tool_runtime.errors import InputError
from tool_runtime.footage import Footage
from tool_runtime.matching.following import size_wh
from tool_runtime.matching.views import views_of
from tool_runtime.media.source import Media
from tool_runtime.models.detections import iou
from tool_runtime.models.embedder import embedder
from tool_runtime.navigation import query as wording
from tool_runtime.navigation.match import TRUE_FIT, WIDTH
from tool_runtime.results import Box
from tool_runtime.search.build import KINDS
from tool_runtime.search.rank import Query
from tool_runtime.search.shards import index_name
from tool_runtime.vision.detections import detections, whole_pixels
from tool_runtime.vision.tracks import KEEP_SCORE, Sighting

NEAR_LOGITS = 3.0
"""Words fit a whole frame less well when what they name is a small part of it."""
LEAST_IOU = 0.3
"""A drawn box is loose, and means the detector's box that it shares this much with."""


def warm_up() -> None:
    """With a text that no cache holds."""
    embedder().embed_texts([uuid4().hex])


def of_words(text: str) -> Query:
    model, words = embedder(), wording.Query.of(text).words or text
    match = (TRUE_FIT - model.logit_bias) / model.logit_scale
    return Query(
        index=index_name("words"),
        vector=model.embed_texts([f"a photo of a {words}."])[0].tolist(),
        match=match,
        near=match - NEAR_LOGITS / model.logit_scale,
        softness=WIDTH / model.logit_scale,
    )


def of_box(media: Media, at_s: float, box: Box, kind_name: str = "") -> tuple[str, Sighting, Query]:
    """The kind of subject, unless it is given, the view that was taken of it, and the query."""
    footage = Footage(media, (at_s, at_s), {})
    frames = detections(footage, [at_s])
    if not frames:
        raise InputError(f"the frame at {at_s:.2f} s is damaged. Draw the box on another")
    ((at_s, found),) = frames.items()
    kinds = {kind_name: KINDS[kind_name]} if kind_name else KINDS
    found = found.above(KEEP_SCORE).labelled(*(label for kind in kinds.values() for label in kind.labels))
    shares = iou(np.array([box], np.float32), found.boxes_xyxy_px)[0]
    remark = ""
    if shares.max(initial=0) >= LEAST_IOU:
        best = int((shares * found.scores * (shares >= LEAST_IOU)).argmax())
        box = whole_pixels(found.boxes_xyxy_px[best])
        kind_name = next(name for name, kind in kinds.items() if found.labels[best] in kind.labels)
    else:
        kind_name = kind_name or ("person" if size_wh(box)[1] > size_wh(box)[0] else "vehicle")
        remark = f"No {kind_name} was detected in the box, so it was compared as it was drawn."
    kind = KINDS[kind_name]
    if max(size_wh(box)) < kind.least_side_px:
        raise InputError(f"a {kind.noun} under {kind.least_side_px} pixels is too small to compare. Find a closer view")
    (view,) = views_of(footage, kind, [Sighting(at_s, box, 1.0, kind.noun)]).values()
    if view.blank:
        raise InputError("the box holds nothing but one colour")
    if view.colourless:
        remark = f"{remark} This view has no colour, which can hide a match in footage that has.".strip()
    scale = {"match": kind.scale.match, "near": kind.scale.near, "softness": kind.scale.softness}
    return (
        kind_name,
        view.sighting,
        Query(index=index_name(kind_name), vector=view.vector.tolist(), remark=remark, **scale),
    )
