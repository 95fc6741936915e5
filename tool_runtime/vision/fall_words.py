"""The words that a person on the ground is told from others by."""

from tool_runtime.vision.prompts import Contrast

DOWN = (
    "a person lying on the floor",
    "a person who has fallen on the ground",
    "a person falling down",
    "an unconscious person lying on the ground",
)
UP = (
    "a person standing",
    "a person walking",
    "a person running",
    "a person sitting on a chair",
    "a person bending over",
    "a person riding a bike",
    "a group of people",
    "a close-up of a face",
    "an empty room",
    "an empty floor",
    "a street with cars",
    "a fire",
    "a blurry picture",
)

LYING = Contrast(DOWN, UP, threshold=2.0)
IN_BED = Contrast(("a person lying on a bed", "a person lying on a sofa"), DOWN[:2])
ON_PURPOSE = Contrast(
    (
        "a person doing push-ups",
        "a person exercising on the floor",
        "a person sitting on the floor",
        "a person kneeling",
    ),
    DOWN,
)
