"""A tool's arguments as the fields of a form. They come from its schema, so a new tool needs no page of its own."""

from dataclasses import dataclass
from typing import Any, Literal

from tool_runtime.tools.base import Tool
from tool_runtime.tools.registry import tools

Kind = Literal["files", "file", "time", "box", "choice", "switch", "number", "list", "text"]

BY_NAME: dict[str, tuple[Kind, str]] = {
    "media": ("files", "Footage"),
    "query": ("file", "Look for"),
    "start_s": ("time", "From"),
    "end_s": ("time", "To"),
    "box": ("box", "Box"),
}
"""The arguments that mean the same in every tool."""
BY_TYPE: dict[str, Kind] = {"boolean": "switch", "integer": "number", "number": "number", "array": "list"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    label: str
    help: str
    required: bool
    default: object
    choices: list[object]
    max_length: int | None


def fields_of(tool: Tool[Any]) -> list[Field]:
    schema = tool.arguments.model_json_schema()
    fields = []
    for name, declared in schema["properties"].items():
        shape = next(option for option in declared.get("anyOf", [declared]) if option.get("type") != "null")
        if "$ref" in shape:
            shape = schema["$defs"][shape["$ref"].rpartition("/")[2]]
        by_shape: Kind = "choice" if "enum" in shape else BY_TYPE.get(shape.get("type"), "text")
        kind, label = BY_NAME.get(name, (by_shape, name.replace("_", " ").capitalize()))
        fields.append(
            Field(
                name=name,
                kind=kind,
                label=label,
                help=declared.get("description", ""),
                required=name in schema["required"],
                default=declared.get("default"),
                choices=shape.get("enum", []),
                max_length=shape.get("maxLength"),
            )
        )
    return fields


def tool_groups() -> dict[str, list[Tool[Any]]]:
    return {
        "Hazards": [tool for tool in tools().values() if tool.hazard],
        "Other tools": [tool for tool in tools().values() if not tool.hazard],
    }
