"""Getting models ready, so that later runs need no network and wait for no conversion."""

from collections.abc import Iterable
from pathlib import Path

from tool_runtime.errors import InputError
from tool_runtime.models import runtime
from tool_runtime.models.converted import converted_path
from tool_runtime.models.lock import pins, record
from tool_runtime.models.roles import ROLES, Choice, role_named
from tool_runtime.models.sources import Pin, absent_files, adopt, fetch, has_changed
from tool_runtime.models.warm import model_for


def missing() -> list[str]:
    """The roles that are not pinned, or whose files are not as pinned. Needs no network."""
    pinned = pins()
    return [
        name
        for name, role in ROLES.items()
        if name not in pinned or absent_files(pinned[name], role) or has_changed(pinned[name], role)
    ]


def pull(roles: Iterable[str] = ROLES) -> None:
    """Pin, download and convert whatever these roles still need."""
    for role in roles:
        model = model_for(role)
        if runtime.device() != "cpu":
            continue
        if waiting := [graph for graph in model.graphs if not converted_path(model.pin, graph).exists()]:
            for graph in waiting:
                runtime.load(model.pin, graph)
            model.warm_up()
