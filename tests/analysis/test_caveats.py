import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.footage import people_clip
from tool_runtime.anomaly import rules
from webapp.cli.commands.analyze import app


def test_the_command_names_rules_that_the_site_dropped(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(rules, "site_rules_path", lambda: tmp_path / "rules.json")
    kept = rules.shipped_rules()[0].kind
    dropped = next(rule.kind for rule in rules.shipped_rules() if rule.enabled and rule.kind != kept)
    rules.save_rules([rule for rule in rules.shipped_rules() if rule.kind != dropped])
    clip = people_clip(tmp_path / "street.mp4", 1)
    done = CliRunner().invoke(app, [str(clip), "--ask", "Is anything unusual happening?", "--json"])
    assert json.loads(done.stdout)["answer"].endswith(f"rules for unusual events leave out {dropped}.")
