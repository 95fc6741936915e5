"""Getting models ready, so that later runs need no network and wait for no conversion."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

from tool_runtime.errors import InputError
from tool_runtime.models import runtime
from tool_runtime.models.base import Model
from tool_runtime.models.converted import converted_path
from tool_runtime.models.lock import on_disk, pins, record
from tool_runtime.models.roles import PROFILES, ROLES, SERVED, Choice, Role, role_named
from tool_runtime.models.sources import Pin, absent_files, adopt, fetch, has_changed

SERVED_FILES = Role("", (), ("*.json", "*.safetensors", "*.txt"), ())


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
        model = _make(role, on_disk(role))
        if _convert(model):
            model.warm_up()


def use(role: str, name_or_path: str) -> Pin:
    """Put a hub model (`owner/name[@revision]`) or a local one in a role, once it has been seen to run."""
    needs, path = role_named(role), Path(name_or_path).expanduser()
    name, _, revision = name_or_path.partition("@")
    if path.exists():
        pin = adopt(path, needs)
    elif "/" in name and not name.startswith(("/", ".", "~")):
        measured = next((choice for choice in needs.choices if choice.name == name), Choice(name))
        pin = fetch(Choice(name, revision) if revision else measured, needs)
    else:
        raise InputError(f"{name_or_path}: no such folder or file, and not a hub name such as owner/name.")
    model = _make(role, pin)
    _convert(model)
    model.warm_up()
    return record(role, pin, replace=True)


def use_profile(name: str) -> None:
    """Fill the profile's roles with its models."""
    if name not in PROFILES:
        raise InputError(f"There is no profile called {name!r}. The profiles are {', '.join(PROFILES)}.")
    for role, model in PROFILES[name].items():
        use(role, model)


def pull_served(profile: str) -> Pin:
    """Download the profile's vision-language model to where vLLM looks for it."""
    return fetch(Choice(SERVED[profile]), SERVED_FILES)


def _make(role: str, pin: Pin) -> Model:
    model: Model = pkgutil.resolve_name(role_named(role).accessor).make(pin)
    return model


def _convert(model: Model) -> bool:
    """Convert and compile what OpenVINO lacks, and say whether there was any."""
    if runtime.device() != "cpu":
        return False
    waiting = [graph for graph in model.graphs if not converted_path(model.pin, graph).exists()]
    for graph in waiting:
        runtime.load(model.pin, graph)
    return bool(waiting)
