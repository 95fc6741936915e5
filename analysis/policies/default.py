"""Which policy works when none is named. The web process asks too, so this imports none."""

import os


def default_spec() -> str:
    return os.environ.get("VTO_POLICY", "").strip() or "playbook"
