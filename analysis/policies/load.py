"""From a policy's name to the policy."""

import os
from pathlib import Path

from analysis.policies.base import Policy
from analysis.policies.playbook import Playbook
from tool_runtime.errors import InputError

SHIPPED = Path(__file__).with_name("shipped")


def load_policy(spec: str | None = None) -> Policy:
    """`spec` is `playbook` or an endpoint's URL. Without one, VTO_POLICY decides, and then the playbook."""
    spec = (spec or os.environ.get("VTO_POLICY") or "playbook").strip()
    if spec == "playbook":
        return Playbook()
    if spec.lower().startswith(("http://", "https://")):
        from analysis.policies.served import ServedModel

        model, api_key = os.environ.get("VTO_POLICY_MODEL"), os.environ.get("VTO_POLICY_API_KEY")
        return ServedModel(spec, model, api_key, sees=os.environ.get("VTO_POLICY_PICTURES") == "1")
    if spec == "local" or os.path.isdir(spec):  # noqa: PTH112  (unlike Path.is_dir, it takes any name)
        raise InputError(f"{spec}: this version has no local model policy; serve the model and give its URL")
    raise InputError("unknown policy: give playbook, or a URL such as http://localhost:8000/v1")
