"""From a policy's name to the policy. This is cheap: a model's weights load when it is warmed up or first writes."""

import os
import threading
from functools import lru_cache
from pathlib import Path

from analysis.policies.base import Policy
from analysis.policies.card import SHIPPED
from analysis.policies.default import default_spec
from analysis.policies.endpoint import is_url
from analysis.policies.folder import Folder
from analysis.policies.local import LocalModel
from analysis.policies.playbook import Playbook
from analysis.policies.served import ServedModel
from analysis.policies.served_folder import ServedFolder
from tool_runtime.errors import InputError

MOST_RESIDENT = 3
"""Local models that stay loaded between runs. A run under way keeps its own besides."""

_resident = lru_cache(MOST_RESIDENT)(LocalModel)
_choosing = threading.Lock()


def load_policy(spec: str | None = None) -> Policy:
    """`spec` is `playbook`, `local`, a folder or an endpoint's URL. Without one, VTO_POLICY decides."""
    spec = (spec or default_spec()).strip()
    if spec == "playbook":
        return Playbook()
    if is_url(spec):
        model, api_key = os.environ.get("VTO_POLICY_MODEL"), os.environ.get("VTO_POLICY_API_KEY")
        sees, brief = (os.environ.get(name) == "1" for name in ("VTO_POLICY_PICTURES", "VTO_POLICY_BRIEF"))
        return ServedModel(spec, model, api_key, sees, brief)
    folder = folder_of(spec)
    with _choosing:
        return _resident(folder)


def load_served(spec: str, url: str) -> ServedFolder:
    """The policy in a folder, or `local`, run by the vLLM server at `url`."""
    return ServedFolder(folder_of(spec), url, os.environ.get("VTO_POLICY_API_KEY"))


def pull_shipped() -> None:
    """Download the model that the shipped adapter fits, so that `local` needs no network."""
    folder_of("local").model()


def folder_of(spec: str) -> Folder:
    if spec == "local":
        return Folder.read(SHIPPED)
    if not os.path.isdir(spec):  # noqa: PTH112  (unlike Path.is_dir, it takes any name)
        raise InputError(
            "unknown policy: give playbook, local, a model's folder, or a URL such as http://localhost:8000/v1"
        )
    return Folder.read(Path(spec))
