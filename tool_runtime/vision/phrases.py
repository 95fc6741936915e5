"""The things that a `text` argument names, and the detector's words for them."""

import re
from collections.abc import Sequence

from tool_runtime.vision.detections import PERSON, VEHICLES

FILLER = re.compile(r"^(?:(?:a|an|the|any|some|all)\s+)+")
SAME_AS = {
    **dict.fromkeys(("people", "anyone", "anybody", "someone", "somebody", "pedestrian", "human"), (PERSON,)),
    **dict.fromkeys(("bag", "luggage"), ("backpack", "handbag", "suitcase")),
    "vehicle": VEHICLES,
    "animal": ("dog", "cat", "bird", "horse", "sheep", "cow", "bear"),
    "lorry": ("truck",),
    "lorries": ("truck",),
    "bike": ("bicycle", "motorcycle"),
    "motorbike": ("motorcycle",),
    "phone": ("cell phone",),
    "knives": ("knife",),
    "table": ("dining table",),
    "sofa": ("couch",),
}
KIND_OF = {
    **dict.fromkeys(("man", "men", "woman", "women", "child", "children", "boy", "girl", "worker"), (PERSON,)),
    **dict.fromkeys(("van", "suv", "taxi", "pickup", "ambulance"), ("car", "truck", "bus")),
    "scooter": ("motorcycle",),
}
AFTER_NOUN = re.compile(r"\s+(?:in|with|without|on|at|near|by|who|that|wearing|carrying|holding|riding)\s.*")


def phrases_in(text: str | None) -> list[str]:
    parts = (FILLER.sub("", part.strip(" .?!")) for part in re.split(r"[,;，、]|\bor\b", (text or "").lower()))
    return list(dict.fromkeys(filter(None, parts)))


def exact_labels(phrase: str, known: Sequence[str]) -> tuple[str, ...]:
    """The detector's labels that mean just what the phrase does."""
    for form in _singulars(phrase):
        if labels := tuple(label for label in SAME_AS.get(form, (form,)) if label in known):
            return labels
    return ()


def wider_labels(phrase: str, known: Sequence[str]) -> tuple[str, ...]:
    """The labels of which the phrase names a kind: a white van is a car, a truck or a bus."""
    noun = AFTER_NOUN.sub("", phrase).rpartition(" ")[2]
    return exact_labels(noun, known) or next((KIND_OF[form] for form in _singulars(noun) if form in KIND_OF), ())


def _singulars(word: str) -> tuple[str, ...]:
    return word, word.removesuffix("s"), word.removesuffix("es")
