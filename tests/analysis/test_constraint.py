"""The grammar and the repairs together admit every reference call, and no call that a tool would refuse."""

import random
from dataclasses import replace
from typing import Any

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from analysis.episode import Episode
from analysis.policies.constraint import Constraint
from analysis.policies.repair import repaired
from analysis.records import Decision
from analysis.turns import MALFORMED, YES, parse, render_call
from tests.analysis.tiny_policies import TOKENIZER
from tests.analysis.world import asking, call, looks_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.registry import tools
from training.grading import is_error
from training.sandbox import tasks

EPISODE = Episode("?", asking(), looks_of("yard.mp4", '院子 "east" <|im_end|>\\\n.mp4', "man.jpg"), tools())


@pytest.fixture(scope="module")
def tokenizer() -> Any:
    return AutoTokenizer.from_pretrained(TOKENIZER)


@pytest.fixture(scope="module")
def constraint(tokenizer: Any) -> Constraint:
    return Constraint(tokenizer)


def admitted(text: str, episode: Episode, constraint: Constraint, tokenizer: Any) -> bool:
    turn = constraint.turn(episode)
    for token in tokenizer.encode(text):
        if not turn.allowed()[token]:
            return False
        turn.add(token)
    return turn.over


@given(st.integers(0, 2**32), st.sampled_from(sorted(tools())))
def test_any_choice_of_tokens_ends_in_a_valid_call(
    constraint: Constraint, tokenizer: Any, seed: int, tool: str
) -> None:
    chooser, turn = random.Random(seed), constraint.turn(EPISODE)
    turn.add(*tokenizer.encode(f"{YES}Why.\nAction: {tool}"))
    while not turn.over:
        turn.add(int(chooser.choice(np.flatnonzero(turn.allowed()))))
    written, decision = parse(turn.text), parse(repaired(turn.text, EPISODE))
    assert written and written.tool != MALFORMED
    assert decision and not is_error(decision, EPISODE)
    assert decision.input.items() <= written.input.items()


def test_the_sandboxs_reference_calls_pass_unchanged(constraint: Constraint, tokenizer: Any) -> None:
    for task in tasks("train", 40):
        for done, step in enumerate(task.demonstration):
            episode, text = replace(task.episode, steps=task.demonstration[:done]), render_call(step)
            assert admitted(text, episode, constraint, tokenizer), text
            assert repaired(text, episode) == text


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        (call("zoom", start_s=3, box=[1, 2, 30, 40], text="sign"), True),
        (call("match_person", query="man.jpg"), True),
        (call("recognize_scene", labels=["yard", "shop"]), True),
        (call("match_person", query="yard.mp4"), False),
        (call("match_person"), False),
        (call("find_frame"), False),
        (call("recognize_scene", labels=["yard"]), False),
        (call("read_plates", plate="A" * 33), False),
        (call("detect_violence", pose="step 1"), False),
        (call("detect_fall", media="other.mp4"), False),
    ],
)
def test_the_grammar_knows_what_each_tool_needs(constraint: Constraint, tokenizer: Any, text: str, valid: bool) -> None:
    assert admitted(text, EPISODE, constraint, tokenizer) == valid


@pytest.mark.parametrize(
    ("tool", "faulty"),
    [
        ("detect_fall", {"start_s": 30, "end_s": 20}),
        ("detect_fall", {"start_s": 601, "end_s": 700}),
        ("zoom", {"box": [50, 50, 40, 90]}),
        ("zoom", {"box": [1280, 0, 1400, 90]}),
        ("read_plates", {"plate": "???"}),
        ("recognize_scene", {"labels": [" ", "yard"]}),
    ],
)
def test_an_impossible_argument_is_left_out_so_that_more_is_examined(tool: str, faulty: dict[str, Any]) -> None:
    assert repaired(call(tool, **faulty), EPISODE) == call(tool)


@pytest.mark.parametrize(
    "text", [call("detect_fall"), call("find_frame", text="?"), call("zoom")[:-5], call("zoom", media="other.mp4")]
)
def test_a_repeated_or_hopeless_call_ends_the_run(text: str) -> None:
    first = Decision(thought="First.", tool="detect_fall", input={"media": "yard.mp4"})
    assert parse(repaired(text, EPISODE.after(first, ToolResult(tool=first.tool, status="failed", summary="")))) is None


def test_each_row_of_a_batch_keeps_to_its_own_episode_and_then_ends(constraint: Constraint, tokenizer: Any) -> None:
    names = ["north.mp4", "south.mp4"]
    processor = constraint.processor([replace(EPISODE, looks=looks_of(name)) for name in names])
    scores = torch.rand(2, len(tokenizer) + 40, generator=torch.Generator().manual_seed(0))
    scores[:, len(tokenizer) :] = 9
    scores[:, tokenizer.encode("\n") + tokenizer.encode(" Yes") + tokenizer.encode('"}')] = 5
    ids = torch.zeros(2, 1, dtype=torch.long)
    for _ in range(300):
        ids = torch.cat([ids, processor(ids, scores).argmax(1, keepdim=True)], 1)
    assert ids[:, -1].tolist() == [tokenizer.eos_token_id] * 2
    for name, text in zip(names, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True):
        assert (decision := parse(text)) and name in str(decision.input["media"])
