"""What happens in a case: hazards that cascade, hints true and false, gaps, and tools that let one down."""

from functools import cache

from analysis.request import HAZARD_TOOLS, Check, Looks
from tool_runtime.anomaly.rules import Rule, shipped_rules
from tool_runtime.results import Finding, Hazard, Hint, Unexamined
from tool_runtime.spans import Span, overlap
from training.sandbox.phrasings import Writer, words
from training.sandbox.world import World

INCIDENT_SHARE, FALSE_HINT_SHARE = 0.36, 0.09
HAZARDS: list[Hazard] = ["fire", "violence", "fall", "weapon"]


def world_for(checks: tuple[Check, ...], blank: Looks, writer: Writer) -> World:
    """Every incident can be found: it was asked about or hinted at, or it overlaps one that was."""
    rng, looks = writer.rng, {name: look.model_copy(update={"hints": []}) for name, look in blank.items()}
    videos = [name for name, look in looks.items() if look.probe.kind == "video"]
    asked = [(hazard, check) for check in checks for hazard, tool in HAZARD_TOOLS.items() if check.tool == tool]
    events: list[Finding] = []
    for share in (INCIDENT_SHARE if asked else INCIDENT_SHARE / 2, 0.03):
        if writer.chance(share) and asked and writer.chance(0.85):
            hazard, check = rng.choice(asked)
            first, hinted = _event(hazard, check.media, check.extent(looks), writer), writer.chance(0.5)
        elif videos and writer.chance(share * (0.2 if asked else 1)):
            name = rng.choice(videos)
            whole = (0.0, looks[name].probe.duration_s)
            first, hinted = _event(rng.choice([*HAZARDS, "anomaly"]), name, whole, writer), True
        else:
            continue
        if hinted and first.media in videos:
            looks[first.media].hints.append(_hint(first, looks))
        events += _cascade(first, looks, writer)
    if videos and writer.chance(FALSE_HINT_SHARE):
        name = rng.choice(videos)
        mirage = _event(rng.choice([*HAZARDS, "anomaly"]), name, (0.0, looks[name].probe.duration_s), writer)
        looks[name].hints.append(_hint(mirage, looks))
    if videos and writer.chance(0.025):
        name = rng.choice(videos)
        start_s, end_s = _span((0.0, looks[name].probe.duration_s), writer)
        if not any(event.media == name for event in events):
            looks[name].unseen = [Unexamined(media=name, start_s=start_s, end_s=end_s, why=writer.expand("{gap}"))]

    tool = rng.choice([*(check.tool for check in checks), *(HAZARD_TOOLS[hazard] for hazard in HAZARDS[:2])])
    failures = {tool: writer.expand("{failure}")} if writer.chance(0.07) else {}
    unsure = f"{tool}_doubt" in words() and writer.chance(0.1)
    return World(
        looks, events, failures, {tool: writer.expand(f"{{{tool}_doubt}}")} if unsure else {}, rng.getrandbits(32)
    )


def _cascade(first: Finding, looks: Looks, writer: Writer) -> list[Finding]:
    """Up to three deep, each beginning before the last has ended."""
    events = [first]
    others = [hazard for hazard in HAZARDS if hazard != first.hazard]
    for hazard in writer.rng.sample(others, writer.rng.choice([0, 0, 1, 1, 2])):
        last, length_s = events[-1], looks[first.media].probe.duration_s
        start_s = round(writer.rng.uniform(last.start_s, (last.start_s + last.end_s) / 2), 1)
        end_s = min(length_s, round(start_s + writer.rng.uniform(2, 25), 1))
        event = _event(hazard, first.media, (0.0, 0.0), writer)
        if overlap((start_s, end_s), (last.start_s, last.end_s)):
            events.append(event.model_copy(update={"start_s": start_s, "end_s": end_s, "at_s": start_s}))
    return events


def _span(within: Span, writer: Writer) -> Span:
    length_s = min(writer.rng.uniform(2, 20), (within[1] - within[0]) / 2)
    start_s = writer.rng.uniform(within[0], within[1] - length_s)
    return round(start_s, 1), min(within[1], round(start_s + length_s, 1))


def _event(hazard: Hazard, media: str, within: Span, writer: Writer) -> Finding:
    if hazard == "anomaly":
        rule = writer.rng.choice(_rules())
        label, reason = rule.kind, f"the picture resembles {writer.rng.choice(rule.signs)}"
    else:
        label, _, reason = writer.expand(f"{{{hazard}_finding}}").partition(": ")
    start_s, end_s = _span(within, writer)
    return Finding(
        label=label,
        hazard=hazard,
        score=round(writer.rng.uniform(0.55, 0.99), 2),
        media=media,
        start_s=start_s,
        end_s=end_s,
        at_s=start_s,
        reason=reason or None,
    )


def _hint(event: Finding, looks: Looks) -> Hint:
    end_s = min(looks[event.media].probe.duration_s, event.end_s + 1)
    return Hint(hazard=event.hazard or "anomaly", score=event.score, start_s=max(0, event.start_s - 1), end_s=end_s)


@cache
def _rules() -> list[Rule]:
    return shipped_rules()
