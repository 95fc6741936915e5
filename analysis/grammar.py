"""The turns that a model may write, in GBNF: only real tools, their own arguments, and the case's own files."""

import json
from collections.abc import Iterable
from typing import Any

from analysis.episode import Episode
from analysis.turns import NO, YES
from analysis.wording import quoted
from tool_runtime.tools.base import Tool

MAX_PROSE_CHARS = 160

_TERMS = rf"""
prose ::= [^\x00-\x1f<]{{1,{MAX_PROSE_CHARS}}}
string ::= "\"" [^\x00-\x1f"\\<]{{1,80}} "\""
array ::= "[" string (", " string){{0,11}} "]"
integer ::= "0" | [1-9] [0-9]{{0,5}}
number ::= integer ("." [0-9]{{1,3}})?
boolean ::= "true" | "false"
"""
_TYPES = ("string", "array", "integer", "number", "boolean")


def grammar(episode: Episode) -> str:
    calls = " | ".join(f"({_call(tool, episode)})" for tool in episode.tools.values())
    rules = [
        f'root ::= {_literal(YES)} prose "\\nAction: " call | {_literal(NO)} prose',
        f"call ::= {calls}",
        f"file ::= {_one_of(episode.looks)}",
        f'media ::= file | "[" file (", " file){{0,{len(episode.looks)}}} "]"',
    ]
    return "\n".join(rules) + _TERMS


def _call(tool: Tool[Any], episode: Episode) -> str:
    schema = tool.arguments.model_json_schema()
    parts = [_literal(f'{tool.name}\nAction Input: {{"media": '), "media"]
    for name, field in schema["properties"].items():
        if name != "media" and (value := _value(name, field, episode)):
            parts.append(f"({_literal(f', {quoted(name)}: ')} ({value}))" + ("" if name in schema["required"] else "?"))
    return " ".join([*parts, '"}"'])


def _value(name: str, field: dict[str, Any], episode: Episode) -> str:
    """Empty where the argument can have no value yet."""
    if name == "query":
        return "file"
    if name == "box":
        return '"[" integer (", " integer){3} "]"'
    if source := {"scene": "recognize_scene", "pose": "estimate_pose"}.get(name):
        return _one_of(f"step {number}" for number, step in enumerate(episode.steps, start=1) if step.tool == source)
    options = field.get("anyOf", [field])
    return " | ".join(
        _one_of(option["enum"]) if "enum" in option else option["type"]
        for option in options
        if option.get("type") in _TYPES
    )


def _one_of(values: Iterable[str]) -> str:
    return " | ".join(_literal(quoted(value)) for value in values)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
