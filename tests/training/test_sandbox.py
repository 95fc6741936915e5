import pickle
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Any

import pytest

from analysis.policies.endpoint import Endpoint
from analysis.prompts import messages
from analysis.records import Decision
from training.grading import grade
from training.sandbox import SPLITS, tasks
from training.sandbox.generate import task as one_task
from training.sandbox.paraphrase import paraphrased
from training.sandbox.phrasings import DATA, Split, Writer, families
from training.tasks import Task

FILES = sorted(f"{path.parent.name}/{path.stem}" for path in DATA.glob("*/*.txt"))


@pytest.fixture(scope="module")
def drawn() -> list[Task]:
    return list(tasks("train", 400))


def wordings(split: Split) -> set[str]:
    """Without case and punctuation, so that a line cannot hide in two splits by them."""
    lines = (line for name in FILES if name.startswith("requests") for line in families(name, split))
    return {" ".join(re.findall(r"[\w{}]+", line.lower())) for line in lines}


def test_every_file_has_wording_for_every_split() -> None:
    assert [(name, split) for name in FILES for split in SPLITS if not families(name, split)] == []


def test_the_splits_share_no_family() -> None:
    assert [shared for one, other in combinations(SPLITS, 2) if (shared := wordings(one) & wordings(other))] == []


@pytest.mark.parametrize("split", SPLITS)
def test_a_task_draws_only_on_its_own_split(split: Split) -> None:
    writer = Writer(split, Random(1))
    for _ in range(100):
        one_task("any", writer)
    assert writer.used
    assert set(writer.used) <= {line for name in FILES for line in families(name, split)}


@pytest.mark.parametrize("name", ["requests/open", "requests/person", "frames/topic"])
def test_training_never_writes_a_held_out_sentence(name: str) -> None:
    train, test = (
        {writer.line(name) for _ in range(3000)} for writer in (Writer("train", Random(0)), Writer("test", Random(0)))
    )
    assert (train & test, len(test) > 3) == (set(), True)


def test_the_seed_settles_the_tasks() -> None:
    first, again, other = ([task.episode.question for task in tasks("test", 20, seed)] for seed in (1, 1, 2))
    assert first == again != other


def test_no_markup_is_left_in_a_question(drawn: list[Task]) -> None:
    assert [task.episode.question for task in drawn if re.search(r"[{}@~|\[\]<>%]", task.episode.question)] == []


def test_every_kind_and_verdict_occurs_and_a_third_are_cascades(drawn: list[Task]) -> None:
    kinds = Counter(task.kind for task in drawn)
    assert set(kinds) == {"none", "single", "chain", "cascade"}
    assert {task.verdict for task in drawn} == {"incident", "clear", "inconclusive", "answered"}
    assert 0.25 < kinds["cascade"] / len(drawn) < 0.42


def test_a_demonstration_earns_every_credit(drawn: list[Task]) -> None:
    for task in drawn:
        result = grade(task, task.demonstration)
        assert (result.whole, result.right, all(call.input for call in result.calls)) == (True, True, True), task.id


def test_a_leads_call_can_be_copied_from_the_message_before_it(drawn: list[Task]) -> None:
    followed = 0
    for task in drawn:
        chat = messages(replace(task.episode, steps=task.demonstration), brief=True)
        for step, before in zip(task.demonstration, chat[1::2], strict=False):
            if "so I check there" in step.thought:
                first_lead = before["content"].rpartition("Open leads: ")[2].split(";")[0]
                times = f"{step.input['start_s']}-{step.input['end_s']} s" if "end_s" in step.input else "all of"
                assert (first_lead.startswith(step.tool), times in first_lead) == (True, True), task.id
                followed += 1
        assert "Open leads" not in chat[-1]["content"]
    assert followed > 100


def test_a_task_answers_calls_alike_after_pickling(drawn: list[Task]) -> None:
    task = next(task for task in drawn if task.kind == "cascade")
    first = task.demonstration[0]
    copy = pickle.loads(pickle.dumps(task))
    assert copy.observe(Decision(thought="", tool=first.tool, input=first.input), []) == first.result


class Scripted(Endpoint):
    def __init__(self, *replies: str) -> None:
        self.replies = list(replies)

    def complete(self, body: dict[str, Any]) -> str:
        return self.replies.pop(0)


@pytest.mark.parametrize(
    ("replies", "taken"),
    [
        (["Seen any flames on a.mp4 from 0:10 to 0:20?", "Yes."], True),
        (["Seen any fights on a.mp4 from 0:10 to 0:20?", "No."], False),
        (["Seen any flames from 0:10 to 0:20?"], False),
        (["Seen any flames on a.mp4 from 0:10 to 0:30?"], False),
        ([""], False),
    ],
)
def test_a_paraphrase_is_taken_only_if_it_asks_the_same(drawn: list[Task], replies: list[str], taken: bool) -> None:
    look = next(look for task in drawn for look in task.episode.looks.values() if look.probe.duration_s > 60)
    old = "Any fire in a.mp4 between 10 and 20 seconds?"
    calm = next(task for task in drawn if task.kind == "none")
    task = replace(calm, episode=replace(calm.episode, question=old, looks={"a.mp4": look}))
    new = paraphrased(task, Scripted(*replies))
    assert new.episode.question == (replies[0] if taken else old)
