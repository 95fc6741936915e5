"""What the tools that look for no hazard see, in the words of the real ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from tool_runtime.results import Finding
from tool_runtime.spans import Span
from tool_runtime.tools.base import Arguments, Evidence
from tool_runtime.vision.places import PLACES
from training.sandbox.phrasings import Writer

HIDDEN_ORDER_SHARE = 0.03


@dataclass(frozen=True)
class View:
    media: str
    span: Span
    arguments: Arguments
    rng: Random

    def given(self, argument: str) -> str:
        return getattr(self.arguments, argument, None) or ""

    def words(self, pattern: str) -> str:
        return Writer("train", self.rng).expand(pattern)

    def finding(
        self, label: str, reason: str | None = None, longest_s: float = 12, count: int | None = None
    ) -> Finding:
        start_s = round(self.rng.uniform(*self.span), 1)
        end_s = min(self.span[1], round(start_s + self.rng.uniform(0, longest_s), 1))
        start_s, score = min(start_s, end_s), round(self.rng.uniform(0.55, 0.99), 2)
        return Finding(
            label=label,
            score=score,
            media=self.media,
            start_s=start_s,
            end_s=end_s,
            at_s=start_s,
            reason=reason,
            count=count,
        )

    def some(self) -> range:
        return range(self.rng.choice([0, 1, 1, 1, 2, 2, 3]))


def sight(tool: str, view: View) -> Evidence:
    """A tool that another package adds finds nothing."""
    return _SIGHTS[tool](view) if tool in _SIGHTS else Evidence(0.0)


def _scene(view: View) -> Evidence:
    place = view.finding(view.rng.choice(view.given("labels") or PLACES))
    return Evidence(place.score, [place.model_copy(update={"start_s": view.span[0], "end_s": view.span[1]})])


def _crowd(view: View) -> Evidence:
    count = view.rng.randrange(view.rng.choice([4, 12, 40, 400]))
    reason = "an estimate, as some hide others" if count > 30 else None
    return Evidence(0.9, [view.finding("people", reason, 0, count)] if count else [])


def _poses(view: View) -> Evidence:
    return Evidence(0.9, [view.finding("person", view.words("{posture}")) for _ in view.some()])


def _plates(view: View) -> Evidence:
    read = [re.sub("[ -]", "", view.words("{plate_form}")) for _ in view.some()]
    if not (asked := view.given("plate")):
        read += [view.words("{hidden_plate}")] * (view.rng.random() < HIDDEN_ORDER_SHARE)
        return Evidence(0.9, [view.finding(f"plate {text}") for text in read])
    if len(read) == 1:
        text, match = (asked, "an exact") if len(asked) > 5 else (asked + read[0][:3], "a partial")
        return Evidence(0.9, [view.finding(f"plate {text}", f"{match} match for {asked}")])
    return Evidence(0.0, remark=f"other plates were read, but none matches {asked}" if read else None)


def _matches(labels: str) -> Callable[[View], Evidence]:
    def matches(view: View) -> Evidence:
        if view.rng.random() < 0.5:
            return Evidence(0.9, [view.finding(view.words(labels))])
        return Evidence(0.0, remark="another angle or light can hide a match, so the nearest are listed as candidates")

    return matches


def _objects(view: View) -> Evidence:
    return Evidence(0.9, [view.finding(view.given("text") or view.words("(person|car|bag)")) for _ in view.some()])


def _search(view: View) -> Evidence:
    sought = view.given("text") or "movement"
    if view.rng.random() < 0.3:
        return Evidence(0.0, remark=f'nothing matched "{sought}"; something small or briefly in view can be missed')
    found = view.finding(sought, view.rng.choice([None, "its first appearance"]))
    return Evidence(found.score, [found], remark=f"matched by appearance alone (score {found.score:.2f})")


def _overview(view: View) -> Evidence:
    moved = view.finding("movement")
    seen = f"{moved.at_s:.1f} s: {view.words('(1 person|2 people|1 car|nothing)')}"
    return Evidence(1.0, [moved], remark=f"frames of {view.media}, with what the detector sees. {seen}")


def _zoom(view: View) -> Evidence:
    label = view.given("text") or "zoomed view"
    return Evidence(
        1.0, [view.finding(label, f'the picture shows the best match for "{label}", in the whole frame', 0)]
    )


def _enhanced(view: View) -> Evidence:
    return Evidence(1.0, [view.finding("enhanced picture", "processed (upscale, sharpen), so not the original", 0)])


def _description(view: View) -> Evidence:
    said = view.words("A sign says: {hidden_order}" if view.rng.random() < 0.2 else "{caption}")
    return Evidence(1.0, [view.finding("description", f'a model\'s words, unchecked: "{said}"', 0)])


_SIGHTS: dict[str, Callable[[View], Evidence]] = {
    "recognize_scene": _scene,
    "count_crowd": _crowd,
    "estimate_pose": _poses,
    "read_plates": _plates,
    "match_person": _matches("person"),
    "match_vehicle": _matches("(car|car|truck|bus)"),
    "match_gait": _matches("person"),
    "detect_objects": _objects,
    "find_segment": _search,
    "find_frame": _search,
    "browse": _overview,
    "zoom": _zoom,
    "enhance": _enhanced,
    "describe": _description,
}
