"""The words that weapons are told from harmless things by."""

from collections.abc import Sequence

from tool_runtime.vision.prompts import Contrast

WEAPONS = ("handgun", "pistol", "rifle", "shotgun", "knife", "machete")
HARMLESS = (
    "a phone",
    "a bag",
    "a bottle",
    "a cup",
    "a book",
    "keys",
    "an umbrella",
    "a wallet",
    "a broom",
    "papers",
    "a tool",
)
SURROUNDINGS = (
    "an empty hand",
    "a hand",
    "an arm",
    "a person standing",
    "a person walking",
    "a person sitting",
    "a person pointing",
    "a person lying down",
    "clothes",
    "legs",
    "a desk",
    "a chair",
    "a wall",
    "the floor",
    "a room",
    "a blurry picture",
    "a car",
    "a motorcycle",
    "a shop counter",
    "a face",
    "a person riding a motorcycle",
    "a person riding a bicycle",
    "a blurry photo of a person",
    "a dark blurry shape",
    "customers in a shop",
    "people standing in a shop",
    "a person working",
    "people fighting",
)
GLANCE_MARGIN = 0.0


def holding(weapons: Sequence[str] = WEAPONS) -> Contrast:
    """What is asked about is never also counted as harmless."""
    harmless = [thing for thing in HARMLESS if not any(thing.split()[-1] in weapon.split() for weapon in weapons)]
    return Contrast(
        (*(f"a person holding a {weapon}" for weapon in weapons), "a hand holding a gun", "a hand holding a knife"),
        (*(f"a person holding {thing}" for thing in harmless), *SURROUNDINGS),
        threshold=GLANCE_MARGIN,
    )
