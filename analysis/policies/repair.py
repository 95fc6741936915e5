"""What a grammar cannot rule out, put right: relations between arguments, and between calls.

A faulty argument is left out rather than guessed at, so a repaired call examines at least what the model meant.
"""

from pydantic import JsonValue, ValidationError

from analysis.episode import Episode
from analysis.grammar import NEED_TEXT
from analysis.records import Decision
from analysis.turns import NO, parse, render_call
from tool_runtime.navigation.query import Query
from tool_runtime.results import Probe


def repaired(turn: str, episode: Episode) -> str:
    """A turn that was written under the grammar, as a call that its tool accepts or as the final answer.

    A model that repeats a call has nothing more to try, so it finishes, and the report names what it left unexamined.
    """
    call = parse(turn)
    if call is None:
        return turn
    given = _sound(call, episode) if call.tool in episode.tools else None
    if given is None:
        return NO
    call = call.model_copy(update={"input": given})
    return NO if episode.objection(call) else render_call(call)


def _sound(call: Decision, episode: Episode) -> dict[str, JsonValue] | None:
    schema, given = episode.tools[call.tool].arguments, dict(call.input)
    while True:
        try:
            arguments = schema.model_validate(given)
            break
        except ValidationError as error:
            faulty = {name for fault in error.errors() for name in fault["loc"][:1] or ("start_s", "end_s")}
            if not faulty & given.keys():
                return None
            given = {name: value for name, value in given.items() if name not in faulty}
    if not episode.looks.keys() >= {*arguments.media_names, *arguments.query_names}:
        return None
    probes = [episode.looks[name].probe for name in arguments.media_names]
    if any(probe.kind == "video" and (arguments.start_s or 0) > probe.duration_s for probe in probes):
        given = {name: value for name, value in given.items() if name not in ("start_s", "end_s")}
    if (box := getattr(arguments, "box", None)) and not all(_inside(box, probe) for probe in probes):
        del given["box"]
    if call.tool in NEED_TEXT and not Query.of(str(given.get("text", ""))).words:
        return None
    return given


def _inside(box_xyxy_px: tuple[float, ...], probe: Probe) -> bool:
    x1, y1, x2, y2 = box_xyxy_px
    return x1 < min(x2, probe.width) and y1 < min(y2, probe.height)
