"""A policy's turn as text: the one renderer and the one parser."""

import json
import re

from pydantic_core import from_json

from analysis.records import Decision, Step
from analysis.wording import plain, quoted

YES = "Thought: Do I need to use a tool? Yes. "
NO = "Thought: Do I need to use a tool? No.\nFinal Answer: "
MALFORMED = "malformed_call"
"""Stands for the tool in a turn that could not be read. The thought holds what was written."""
MAX_THOUGHT_CHARS = 1000

_FIRST_KEYS = {"media": 0, "start_s": 1, "end_s": 2}
_KEYWORD = re.compile(r"^[ \t]*(Action|Final Answer):", re.MULTILINE)
_CALL = re.compile(r"[ \t]*([\w.-]{1,64})\s*\n\s*Action Input:\s*")
_OPENING = re.compile(r"^(?:Thought: ?)?(?:Do I need to use a tool\? Yes\b\.? ?)?")


def render_call(call: Decision | Step) -> str:
    if call.tool == MALFORMED:
        return plain(call.thought)
    # One order, whatever a store did to the keys, so that a resumed run and training see the same tokens.
    ordered = dict(sorted(call.input.items(), key=lambda pair: (_FIRST_KEYS.get(pair[0], 3), pair[0])))
    return f"{YES}{plain(call.thought)}\nAction: {plain(call.tool)}\nAction Input: {quoted(ordered)}"


def render_answer(answer: str) -> str:
    return NO + plain(answer)


def parse(text: str) -> Decision | None:
    """The first call in a turn, or None for a final answer. Whatever follows it is dropped."""
    malformed = Decision(thought=plain(text)[:MAX_THOUGHT_CHARS], tool=MALFORMED, input={})
    keyword = _KEYWORD.search(text)
    if keyword and keyword[1] == "Final Answer":
        return None
    if not keyword or not (call := _CALL.match(text, keyword.end())):
        return malformed
    try:
        _, end = json.JSONDecoder().raw_decode(text, call.end())
        arguments = from_json(text[call.end() : end].encode(), allow_inf_nan=False)
        thought = _OPENING.sub("", plain(text[: keyword.start()]))[:MAX_THOUGHT_CHARS]
        decision = Decision(thought=thought, tool=call[1], input=arguments)
    except (ValueError, RecursionError):
        return malformed
    return malformed if r"\u0000" in quoted(decision.input) else decision  # Postgres cannot store a NUL
