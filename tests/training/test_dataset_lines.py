import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.records import Run, Step
from tests.training.reviewed import fight, frozen, source, step, trajectory
from tool_runtime.results import Finding, ToolResult
from training.datasets.importing import Fault, Imported, parse
from training.trajectories import Event, Marks, Trajectory

numbers = st.floats(allow_nan=False, allow_infinity=False)
scores = st.floats(0, 1)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | numbers | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
findings = st.builds(
    Finding, score=scores, start_s=numbers, end_s=numbers, at_s=numbers, box=..., hazard=..., count=..., text=...
)
results = st.builds(ToolResult, score=scores, findings=st.lists(findings, max_size=2), notes=..., models=...)
failures = results.map(lambda result: result.model_copy(update={"status": "failed"}))
paths = st.lists(
    st.builds(Step, input=st.dictionaries(st.text(), values, max_size=3), result=failures)
    | st.builds(Step, tool=st.just("detect_fall"), input=st.just({"media": "yard.mp4"}), result=results),
    max_size=3,
)
names = st.text(st.characters(min_codepoint=32, codec="utf-8"), min_size=1)
questions = st.text(st.characters(min_codepoint=1, codec="utf-8")).filter(str.strip)
trajectories = st.builds(
    Trajectory,
    id=names,
    case=names,
    question=questions,
    paraphrases=st.lists(questions, max_size=2),
    sources=st.just([source(1)]),
    earlier=st.lists(st.builds(Run, steps=paths), max_size=1),
    steps=paths,
    other_paths=st.lists(paths, max_size=1),
    draft=st.none() | paths,
    events=st.lists(st.builds(Event, media=st.just("yard.mp4"), start_s=numbers, end_s=numbers), max_size=1),
    marks=st.none() | st.just(Marks(logic=1, relevance=3, completeness=5)),
    origin=...,
    edited=...,
    second_person=...,
)


def parsed(content: bytes) -> list[Imported | Fault]:
    return list(parse(io.BytesIO(content)))


def bare(**changes: object) -> bytes:
    return json.dumps(trajectory(1).model_dump(mode="json") | changes).encode()


@given(trajectories)
def test_any_trajectory_survives_export_and_import(item: Trajectory) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        exported = (frozen(Path(scratch, "1"), [item], wish="test") / "test.jsonl").read_bytes()
    assert parsed(exported) == [Imported(1, item, "test")]


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing() -> None:
    saved = parsed(b"\xef\xbb\xbf" + bare() + b"\r\n\r\n  \r\n" + bare(id="2"))
    assert [line.trajectory for line in saved] == [line.trajectory for line in parsed(bare() + b"\n" + bare(id="2"))]
    assert [line.line for line in saved] == [1, 4]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (bare()[:-9], "not one JSON object"),
        (b"[" * 100_000, "not one JSON object"),
        (b"[" + bare() + b"]", "one object on each line"),
        (bare().decode().encode("utf-16"), "not UTF-8"),
        (b'{"messages": []}', "neither an exported line nor a trajectory"),
        (b'{"format": 2, "trajectory": "{}"}', "format is 2"),
        (bare(verdict="fine"), "verdict: Input should be"),
        (bare(paraphrase=["Smoke?"]), "paraphrase: Extra inputs"),
        (bare(question=" "), "question is empty"),
        (bare(id="a\0"), "control characters"),
        (bare(wrong_results=[2]), "no step 2"),
        (bare(events=[{"hazard": "fire", "media": "b.mp4", "start_s": 0, "end_s": 1}]), "events: there is no file"),
        (bare(sources=[]), "step 1: there is no file named 'yard.mp4'"),
        (bare().replace(b'"duration_s": 600.0', b'"duration_s": 1e999'), "not finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_with_its_cause(line: bytes, cause: str) -> None:
    good, bad = parsed(bare() + b"\n" + line)
    assert isinstance(good, Imported)
    assert bad.line == 2
    assert cause in bad.cause


def test_an_export_loads_as_it_is_in_datasets_and_trains_in_trl(tmp_path: Path) -> None:
    import datasets
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from trl import SFTConfig, SFTTrainer

    from tests.analysis.tiny_policies import tiny_llama

    unlike = [
        trajectory("none", steps=[], verdict="answered"),
        trajectory("one"),
        trajectory("list", steps=[step("detect_weapon", media=["yard.mp4"], text="knife", start_s=1.5)]),
        fight("fight"),
    ]
    path = frozen(tmp_path / "1", unlike, wish="train") / "train.jsonl"
    # Small chunks, so that the schema is taken from the first line alone.
    rows = datasets.load_dataset("json", data_files=str(path), split="train", cache_dir=str(tmp_path), chunksize=1024)
    assert list(map(Trajectory.model_validate_json, rows["trajectory"])) == unlike
    assert rows[3]["messages"][-1]["content"].endswith("Final Answer: A fight at 0:40.")

    tiny_llama(tmp_path / "tiny", small=True)
    trainer = SFTTrainer(
        AutoModelForCausalLM.from_pretrained(tmp_path / "tiny"),
        SFTConfig(str(tmp_path / "out"), max_steps=1, use_cpu=True, bf16=False, save_strategy="no", max_length=256),
        train_dataset=rows,
        processing_class=AutoTokenizer.from_pretrained(tmp_path / "tiny"),
    )
    assert trainer.train().training_loss > 0
