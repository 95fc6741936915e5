"""The words that fights are told from calm by."""

from tool_runtime.vision.prompts import Contrast

FIGHTS = (
    "people fighting",
    "a person punching another person",
    "a person kicking someone",
    "people wrestling and shoving each other",
    "a violent brawl",
    "a person being attacked and beaten",
)
CALM = (
    "people walking",
    "people standing and talking",
    "a person standing",
    "people sitting",
    "people shopping",
    "people working",
    "an empty room",
    "a street with traffic",
    "a person running",
    "a crowd of people",
    "a person waving",
    "a person lying down",
    "a person bending over",
    "people dancing",
    "people hugging",
    "a fire",
    "a car crash",
    "a motorcycle accident",
)

WHOLE_FRAME = Contrast(FIGHTS, CALM, threshold=3.5)
CLOSE_UP = Contrast(
    tuple(f"cctv footage of {words}" for words in FIGHTS), tuple(f"cctv footage of {words}" for words in CALM)
)

# The action encoder learnt short names of actions, not sentences.
VIOLENT_ACTIONS = (
    "fighting",
    "punching person (boxing)",
    "wrestling",
    "slapping",
    "side kick",
    "headbutting",
    "street fight",
    "pushing and shoving a person",
)
CALM_ACTIONS = (
    "walking",
    "standing",
    "talking",
    "waiting in line",
    "shopping",
    "sitting",
    "jogging",
    "waving hand",
    "clapping",
    "driving car",
    "cleaning floor",
    "using computer",
    "shaking hands",
    "dancing",
    "falling down",
    "bending over",
    "moving furniture",
    "opening door",
)
