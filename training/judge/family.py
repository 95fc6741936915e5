"""A model favours its relatives' writing, so a judge must come from another family than the policy."""

import json
import re
from contextlib import suppress
from pathlib import Path

FAMILIES = ("qwen", "smol", "llama", "gemma", "mistral", "deepseek", "granite", "olmo", "glm", "gpt", "t5")
"""Found anywhere in a name, as in a distilled model's. Any other family is known by the name's first word."""


def families(model: str) -> set[str]:
    """Of a hub name, a served name or a folder. Names are all there is to go by."""
    name = Path(model).name.lower()
    with suppress(OSError, ValueError, KeyError):
        name += " " + json.loads(Path(model, "config.json").read_bytes())["model_type"]
    return {family for family in FAMILIES if family in name} or set(re.findall("[a-z]+", name)[:1])
