"""Calls that name files by path, as the command line and evaluation do. The agent never comes this way."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tool_runtime.media.source import Library, library_of

FILE_ARGUMENTS = ("media", "query")


def with_library(given: Mapping[str, Any]) -> tuple[dict[str, Any], Library]:
    """The same input with names in place of paths, and the files behind those names."""
    files = {key: given[key] for key in FILE_ARGUMENTS if isinstance(given.get(key), str | list)}
    paths = [path for value in files.values() for path in (value if isinstance(value, list) else [value])]
    library = library_of((Path(str(path)) for path in paths), folders=True)
    names = {media.path: name for name, media in library.items()}
    renamed = {
        key: [names[Path(str(path))] for path in value] if isinstance(value, list) else names[Path(value)]
        for key, value in files.items()
    }
    return {**given, **renamed}, library
