"""A stored file's key is its path from the home, such as `originals/CASE/FILE`."""

from pathlib import Path

from tool_runtime.home import home

SITE_MARK = "site-id"
DURABLE = (
    "originals",
    "exports",
    "datasets",
    "training",
    "live/held",
    "anomaly-rules.json",
    "models.lock.json",
    SITE_MARK,
)
"""With Postgres and the secrets, these are the whole site. All else can be made again."""
SECRETS = ("secret_key", "signing_key.pem")
"""These lie in each machine's home, and never in a bucket."""


def key_of(path: Path) -> str:
    return checked(path.relative_to(home()).as_posix())


def path_of(key: str) -> Path:
    return home() / checked(key)


def checked(key: str) -> str:
    if {"", ".", ".."} & set(key.split("/")):
        raise ValueError(f"Not a key: {key!r}")
    return key
