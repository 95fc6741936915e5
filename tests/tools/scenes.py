"""Calling one tool on one file."""

from pathlib import Path

from tool_runtime.footage import Footage
from tool_runtime.media.source import Media, library_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.hints import hints_in
from tool_runtime.tools.runner import call_tool


def run(tool: str, path: Path, **arguments: object) -> ToolResult:
    return call_tool(tool, {"media": path.name, **arguments}, library_of([path]))


def look(path: Path) -> set[str]:
    """The hazards that the first look hints at."""
    return {hint.hazard for hint in hints_in(Footage.whole(Media.from_path(path)).samples)}
