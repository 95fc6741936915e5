"""The kinds of process that make up a site."""

import socket
from collections.abc import Sequence

from tool_runtime.errors import InputError

QUEUES = ("ingest", "agent", "search", "proxy", "training")
STANDING = ("web", *QUEUES, "beat")
"""Those that always run. The watcher runs only while there is something to watch."""
ROLES = (*STANDING, "watch")

_MATCHING = ("embedder", "detector", "appearance")
MODELS = {
    "web": (),
    "beat": (),
    "ingest": ("embedder",),
    "proxy": _MATCHING,
    "search": (*_MATCHING, "plates"),
    "watch": ("embedder", "detector", "pose", "grounding", "sentences"),
}
"""The other roles may run any tool, and so need them all."""


def machine() -> str:
    return socket.gethostname()


def models_for(roles: Sequence[str]) -> set[str] | None:
    """None stands for all that `vto models pull` prepares."""
    return {model for role in roles for model in MODELS[role]} if set(roles) <= set(MODELS) else None


def roles_named(text: str) -> Sequence[str]:
    names = [name for word in text.split(",") if (name := word.strip())]
    if unknown := [name for name in names or [text] if name not in ROLES]:
        raise InputError(f"There is no role called {unknown[0]!r}. The roles are {', '.join(ROLES)}.")
    return [role for role in ROLES if role in names]
