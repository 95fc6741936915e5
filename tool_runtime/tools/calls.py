"""Check a call. The training sandbox does it here too, so that a policy learns from the refusals it will meet."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from tool_runtime.errors import InputError
from tool_runtime.results import ToolResult
from tool_runtime.spans import Span
from tool_runtime.tools.base import Arguments, Tool
from tool_runtime.tools.registry import tools

STEP = re.compile(r"step (\d{1,4})")


def parse_call(name: str, given: Mapping[str, Any], files: Collection[str]) -> tuple[Tool[Any], Arguments]:
    if name not in tools():
        raise InputError(f"There is no tool named {name!r}. The tools are: {', '.join(tools())}.")
    tool = tools()[name]
    try:
        arguments = tool.arguments.model_validate(given)
    except ValidationError as error:
        faults = (f"{fault['loc'][0] if fault['loc'] else 'arguments'}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"{name} cannot take these arguments. {'; '.join(faults)}.") from error
    for media in arguments.media_names + arguments.query_names:
        if media not in files:
            raise InputError(f"There is no file named {media!r}. The files are: {', '.join(files)}.")
    return tool, arguments


def chained_results(arguments: Arguments, earlier: Sequence[ToolResult]) -> list[ToolResult]:
    values = arguments.model_dump(exclude={"media", "query", "text"}).values()
    numbers = [int(match[1]) for value in values if isinstance(value, str) and (match := STEP.fullmatch(value))]
    if missing := [number for number in numbers if not 1 <= number <= len(earlier)]:
        raise InputError(f"There is no step {missing[0]} to take a result from.")
    return [earlier[number - 1] for number in numbers]


def span_in(video: str, duration_s: float, arguments: Arguments) -> Span:
    start_s = arguments.start_s or 0.0
    end_s = duration_s if arguments.end_s is None else min(arguments.end_s, duration_s)
    if start_s > end_s:
        raise InputError(f"{video} lasts {end_s:g} s, so there is nothing at {start_s:g} s.")
    return start_s, end_s
