"""A key for what is kept only until an upgrade."""

import hashlib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


@cache
def code_digest(*packages: str) -> str:
    """Of their code, and of the prompts, word lists and weights beside it."""
    paths = sorted(path for name in packages for path in (ROOT / name).rglob("*.*") if "__pycache__" not in path.parts)
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
