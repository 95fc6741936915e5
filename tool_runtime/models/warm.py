"""Loading models ahead of their first use."""

import pkgutil
from collections.abc import Iterable

from tool_runtime.models.base import Model
from tool_runtime.models.roles import ROLES, role_named


def model_for(role: str) -> Model:
    model: Model = pkgutil.resolve_name(role_named(role).accessor)()
    return model


def warm_up(roles: Iterable[str] = ROLES) -> None:
    """Make these roles' models resident, and run each once."""
    for role in roles:
        model_for(role).warm_up()
