"""The turns that a model may write, in GBNF: only real tools, their own arguments, and the case's own files."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from analysis.episode import Episode
from analysis.turns import NO, YES
from analysis.wording import quoted
from tool_runtime.tools.base import Arguments, Tool

MAX_PROSE_CHARS = 240
MAX_STRING_CHARS = 200
MAX_ITEMS = 12
STRING_CHAR = r'[^\x00-\x1f"\\<]'
NEED_TEXT = ("find_segment", "find_frame")
NEED_PICTURE = ("match_person", "match_vehicle")
"""These tools refuse, when they run, calls that their schemas admit."""

_TERMS = rf"""
prose ::= [^\x00-\x1f<]{{1,{MAX_PROSE_CHARS}}}
char ::= {STRING_CHAR}
integer ::= "0" | [1-9] [0-9]{{0,5}}
number ::= integer ("." [0-9]{{1,3}})?
boolean ::= "true" | "false"
"""


def grammar(episode: Episode) -> str:
    calls = " | ".join(f"({call})" for tool in episode.tools.values() if (call := _call(tool, episode)))
    rules = [
        f'root ::= {_literal(YES)} prose "\\nAction: " call | {_literal(NO)} prose',
        f"call ::= {calls}",
        f"file ::= {_one_of(episode.looks)}",
        f'media ::= file | "[" file (", " file){{0,{len(episode.looks)}}} "]"',
    ]
    return "\n".join(rules) + _TERMS


def _call(tool: Tool[Any], episode: Episode) -> str:
    """Arguments come in the order that `render_call` gives them. Empty where a required one can have no value."""
    arguments: type = tool.arguments
    schema = _schema(arguments)
    required = [*schema["required"], *(["text"] if tool.name in NEED_TEXT else [])]
    parts = [_literal(f'{tool.name}\nAction Input: {{"media": '), "media"]
    for name in ["start_s", "end_s", *sorted(schema["properties"].keys() - Arguments.model_fields.keys())]:
        if value := _value(tool.name, name, schema["properties"][name], episode):
            parts.append(f"({_literal(f', {quoted(name)}: ')} ({value}))" + ("" if name in required else "?"))
        elif name in required:
            return ""
    return " ".join([*parts, '"}"'])


@cache
def _schema(arguments: type[Arguments]) -> dict[str, Any]:
    return arguments.model_json_schema()


def _value(tool: str, name: str, field: dict[str, Any], episode: Episode) -> str:
    if name == "query" and tool in NEED_PICTURE:
        return _one_of(file for file, look in episode.looks.items() if look.probe.kind == "picture")
    if name == "query":
        return "file"
    if name == "box":
        return '"[" integer (", " integer){3} "]"'
    if source := {"scene": "recognize_scene", "pose": "estimate_pose"}.get(name):
        return _one_of(f"step {number}" for number, step in enumerate(episode.steps, start=1) if step.tool == source)
    return " | ".join(filter(None, map(_typed, field.get("anyOf", [field]))))


def _typed(schema: dict[str, Any]) -> str:
    match schema:
        case {"enum": values}:
            return _one_of(values)
        case {"type": "integer" | "number" | "boolean" as kind}:
            return str(kind)
        case {"type": "string"}:
            return rf'"\"" char{{1,{min(schema.get("maxLength", MAX_STRING_CHARS), MAX_STRING_CHARS)}}} "\""'
        case {"type": "array", "items": items} if item := _typed(items):
            least = max(schema.get("minItems", 1), 1)
            most = max(least, min(schema.get("maxItems", MAX_ITEMS), MAX_ITEMS))
            return f'"[" ({item}) (", " ({item})){{{least - 1},{most - 1}}} "]"'
    return ""


def _one_of(values: Iterable[str]) -> str:
    return " | ".join(_literal(quoted(value)) for value in values)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
