"""Other wordings of a question, for an annotator to approve. The wordings are model-written."""

import random
from collections.abc import Callable

from analysis.request import HAZARD_TOOLS, Looks, Request
from analysis.wording import listing, place

MOST_SUGGESTED = 3
FRAMES = (
    "Check{where} for {what}.",
    "Is there any sign of {what}{within}?",
    "Can you find {what}{within}?",
    "I need to know about {what}{within}.",
    "Please look for {what}{within}.",
    "Does the footage show {what}{within}?",
)
SUBJECTS = {
    "detect_fire_smoke": ("fire or smoke", "something burning", "flames or smoke"),
    "detect_violence": ("a fight", "violence", "an assault"),
    "detect_fall": ("a fall", "someone falling", "a person collapsing"),
    "detect_weapon": ("a weapon", "an armed person", "weapons"),
    "read_plates": ("number plates", "licence plates", "vehicle registrations"),
}
WHOLE_QUESTIONS = {
    "detect_anomaly": (
        "Did anything out of the ordinary happen{within}?",
        "Is there anything to worry about{within}?",
        "Tell me if something went wrong{within}.",
        "Was there an incident of any kind{within}?",
    ),
    "count_crowd": (
        "How many people are there{within}?",
        "Count the people{within}.",
        "Give me a head count{within}.",
        "What is the size of the crowd{within}?",
    ),
    "recognize_scene": (
        "What kind of place is shown{within}?",
        "What sort of location is this{within}?",
        "Name the setting{within}.",
    ),
    "estimate_pose": ("What poses are people in{within}?", "Estimate everyone's body pose{within}."),
}


def suggest(question: str, request: Request, looks: Looks, understand: Callable[[str], Request]) -> list[str]:
    """Only wordings that are understood as the very same checks, so that the calls stay right for them."""
    asked = [check for check in request.checks if check.origin == "asked"]
    if not asked or request.ask_backs or request.guessed:
        return []
    chance = random.Random(question)
    tools = list(dict.fromkeys(check.tool for check in asked))
    everywhere = all(check.span is None for check in asked) and {check.media for check in asked} == set(looks)
    where = "" if everywhere else " " + listing(place(check.media, check.span) for check in asked)
    fields = {"where": where, "within": where and f" in{where}"}
    if all(tool in SUBJECTS for tool in tools):
        wordings = [
            frame.format(what=listing((chance.choice(SUBJECTS[tool]) for tool in tools), last="or"), **fields)
            for frame in FRAMES
        ]
    else:
        main = HAZARD_TOOLS["anomaly"] if HAZARD_TOOLS["anomaly"] in tools else tools[0]
        wordings = [wording.format(**fields) for wording in WHOLE_QUESTIONS.get(main, ())]
    chance.shuffle(wordings)
    others = [text for text in wordings if text.casefold() != question.casefold()]
    return [text for text in others if _gist(understand(text)) == _gist(request)][:MOST_SUGGESTED]


def _gist(request: Request) -> object:
    checks = {(check.tool, check.media, check.span, tuple(check.arguments.items())) for check in request.checks}
    return checks, request.ask_backs, request.guessed
