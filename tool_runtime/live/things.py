"""Things that a standing question names, such as a person or a red van."""

from collections.abc import Sequence

import numpy as np

from tool_runtime.live.reports import Sighting
from tool_runtime.media.upright import Rgb
from tool_runtime.models.detector import detector
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.objects import DESCRIBED_MARGIN, SURE_CONFIDENCE
from tool_runtime.vision.phrases import exact_labels, wider_labels
from tool_runtime.vision.prompts import logits
from tool_runtime.vision.regions import crop

MOST_CLOSE_UPS = 4


def labels_for(phrase: str) -> tuple[str, ...]:
    """Empty where the detector knows no such thing."""
    known = detector().labels
    return exact_labels(phrase, known) or wider_labels(phrase, known)


def things_in(rgb: Rgb, phrases: Sequence[str]) -> list[Sighting]:
    (everything,) = detector().detect([rgb])
    sightings = []
    for phrase in phrases:
        labels = labels_for(phrase)
        found = everything.labelled(*labels).above(SURE_CONFIDENCE)
        scores = found.scores
        if len(found) and not exact_labels(phrase, labels):
            regions = found.boxes_xyxy_px[:MOST_CLOSE_UPS] / np.tile(rgb.shape[1::-1], 2)
            vectors = embedder().embed_pictures([crop(rgb, tuple(region)) for region in regions.tolist()])
            fits = logits(vectors, [f"a photo of a {words}." for words in (phrase, *labels)])
            scores = scores[:MOST_CLOSE_UPS][fits[:, 0] - fits[:, 1:].max(axis=1) >= DESCRIBED_MARGIN]
        if scores.size:
            sightings.append(Sighting(f"thing: {phrase}", phrase, float(scores.max()), f"{scores.size} in view"))
    return sightings
