"""Loading models ahead of their first use."""

import pkgutil
from collections.abc import Iterable

from tool_runtime.models.roles import ROLES, role_named


def warm_up(roles: Iterable[str] = ROLES) -> None:
    """Make these roles' models resident, and run each once."""
    for role in roles:
        pkgutil.resolve_name(role_named(role).accessor)().warm_up()
