import json
from pathlib import Path

import pytest

from tests.training.reviewed import fight, frozen
from tool_runtime.errors import InputError
from webapp.cli.commands.eval import policy


def test_a_datasets_test_side_is_replayed(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    policy(dataset=frozen(tmp_path / "v1", [fight(1)], wish="test"), spec="playbook", as_json=True)
    scores = json.loads(capsys.readouterr().out)["by_kind"]["all"]
    assert (scores["questions"], scores["whole"], scores["verdict"]) == (1, 1, 1)


def test_the_sandbox_is_scored_by_kind(capsys: pytest.CaptureFixture[str]) -> None:
    policy(sandbox="validation", count=10, spec="playbook", misses=False)
    text = capsys.readouterr().out
    assert (text.split("\nall")[1].split()[0], "Cascades stopped early: 0 of" in text) == ("10", True)


@pytest.mark.parametrize(
    ("sandbox", "judge", "cause"),
    [(None, None, "give one of"), ("dev", None, "the splits are"), ("test", "local", "needs --dataset")],
)
def test_a_wrong_choice_of_questions_is_refused(sandbox: str | None, judge: str | None, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        policy(sandbox=sandbox, judge=judge)
