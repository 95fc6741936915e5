"""Every tool, by name. It feeds the prompt, the grammar, forms and the command line."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from tool_runtime import tools as package
from tool_runtime.tools.base import Tool


@cache
def tools() -> dict[str, Tool[Any]]:
    """The `TOOL` of each module in this folder, then those that other packages name under `vto.tools`."""
    modules = (importlib.import_module(f"{package.__name__}.{m.name}") for m in pkgutil.iter_modules(package.__path__))
    found = [module.TOOL for module in modules if hasattr(module, "TOOL")]
    found += [point.load() for point in entry_points(group="vto.tools")]
    return {tool.name: tool for tool in found}
