import json
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from tool_runtime.errors import InputError

app = typer.Typer()


class Line(BaseModel):
    tool: str
    input: dict[str, Any]


@app.command()
def tool(
    name: Annotated[str | None, typer.Argument(help="Leave out to list the tools.")] = None,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE...", help="Repeat a key for a list.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    batch: Annotated[Path | None, typer.Option(help='JSON lines of {"tool": ..., "input": {...}}.')] = None,
) -> None:
    """Run one tool."""
    from tool_runtime.results import ToolResult
    from tool_runtime.tools.by_path import with_library
    from tool_runtime.tools.registry import tools
    from tool_runtime.tools.runner import call_tool, run_tool
    from webapp.cli.batch import run_batch

    def handle(line: Line) -> ToolResult:
        try:
            return run_tool(line.tool, *with_library(line.input))
        except InputError as error:
            return ToolResult(tool=line.tool, status="failed", summary=str(error))

    if batch and name:
        raise InputError("Give a tool's name or --batch, not both.")
    if batch:
        run_batch(batch, Line, handle, lambda cause: ToolResult(tool="", status="failed", summary=cause))
    elif name:
        result = call_tool(name, *with_library(_input_of(pairs or [])))
        print(result.model_dump_json(exclude_none=True) if as_json else f"{result.status}: {result.summary}")
    else:
        for each in tools().values():
            print(f"{each.name} ({', '.join(each.arguments.model_fields)})\n    {each.description}")


def _input_of(pairs: list[str]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{pair!r} is not of the form KEY=VALUE, as in media=yard.mp4.")
        values.setdefault(key, []).append(_value_of(value))
    return {key: found[0] if len(found) == 1 else found for key, found in values.items()}


def _value_of(text: str) -> object:
    """A JSON list, or else the text itself: the tool's own schema reads numbers."""
    try:
        return json.loads(text) if text.startswith("[") else text
    except json.JSONDecodeError:
        return text
