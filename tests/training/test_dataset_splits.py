import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.reviewed import fight, frozen, source, trajectory
from tool_runtime.errors import InputError
from training.datasets import read, seal
from training.datasets.freezing import Entry, freeze
from training.datasets.lines import SPLITS
from training.datasets.reading import lines_of
from training.datasets.withdrawing import withdraw

ties = st.tuples(st.integers(0, 14), st.sets(st.integers(0, 24), max_size=2), st.sampled_from([None, *SPLITS]))
pools = st.lists(st.dictionaries(st.integers(0, 29), ties, min_size=1, max_size=20), min_size=1, max_size=4)


def sides(folder: Path) -> dict[str, str]:
    return {item.id: split for split in SPLITS for item in read(folder, split)}


@given(pools)
def test_nothing_is_ever_on_two_sides_however_the_pool_changes(pools: list[dict]) -> None:
    ever, before = defaultdict(set), None
    with tempfile.TemporaryDirectory() as scratch:
        for number, pool in enumerate(pools):
            pool[99] = (99, set(), None)
            items = {
                str(id): trajectory(id, case=str(case), sources=[source(file, f"{file}.mp4") for file in files])
                for id, (case, files, _) in pool.items()
            }
            folder = Path(scratch, str(number))
            freeze((Entry(item.model_dump_json(), pool[int(id)][2]) for id, item in items.items()), folder, before)
            before, placed = folder, sides(folder)
            keys = {
                id: [("id", id), ("case", item.case), *(file.sha256 for file in item.sources)]
                for id, item in items.items()
            }
            for id, side in placed.items():
                for key in keys[id]:
                    ever[key].add(side)
            assert all(len(seen) == 1 for seen in ever.values())
            bridges = {bridge.id: bridge.sides for bridge in seal.left_out(folder)}
            assert sorted([*placed, *bridges]) == sorted(items)
            for id, named in bridges.items():
                assert len(named) > 1
                assert set(named) == {side for key in keys[id] for side in ever.get(key, ())}


def test_a_first_version_leaves_nothing_out(tmp_path: Path) -> None:
    apart = [trajectory(number) for number in range(20)]
    link = trajectory("link", sources=[source(number, f"{number}.mp4") for number in range(20)])
    assert set(sides(frozen(tmp_path / "1", [*apart, link])).values()) == {"train"}
    assert not list(seal.left_out(tmp_path / "1"))


def test_a_new_item_that_would_bridge_two_sides_is_listed(tmp_path: Path) -> None:
    items = [trajectory(number) for number in range(10)]
    first = sides(frozen(tmp_path / "1", items))
    one_of = {side: id for id, side in first.items()}
    bridge = trajectory("!", case=f"case {one_of['train']}", sources=[source(one_of["test"])])
    assert sides(frozen(tmp_path / "2", [bridge, *items], tmp_path / "1")) == first
    assert list(seal.left_out(tmp_path / "2")) == [seal.LeftOut(id="!", sides=["test", "train"])]


def test_the_sides_get_their_shares_as_the_pool_grows(tmp_path: Path) -> None:
    before = None
    for count in range(10, 101, 10):
        before = frozen(tmp_path / str(count), map(trajectory, range(count)), before)
    assert [len(list(read(before, split))) for split in SPLITS] == [80, 10, 10]


def test_wording_that_training_has_seen_is_marked(tmp_path: Path) -> None:
    entries = [
        Entry(trajectory("a", paraphrases=["Any smoke here?"]).model_dump_json(), "train"),
        Entry(trajectory("b", question="any  SMOKE here").model_dump_json(), "test"),
        Entry(trajectory("c").model_dump_json(), "test"),
    ]
    _, card = freeze(entries, tmp_path / "1")
    assert {line.id: line.wording_in_training for line in lines_of(tmp_path / "1", "test")} == {"b": True, "c": False}
    assert card.wording_in_training == {"test": 1}


def test_the_card_counts_and_the_hash_follows_the_content(tmp_path: Path) -> None:
    items = [fight(1, edited=True), trajectory(2, second_person=False), trajectory(3, origin="written", steps=[])]
    entries = [Entry(item.model_dump_json()) for item in items]
    sha256, card = freeze(entries, tmp_path / "1")
    assert (card.kinds, card.origins) == ({"cascade": 1, "single": 1, "none": 1}, {"run": 2, "written": 1})
    assert (card.tools["detect_violence"], card.without_second_person, card.cases) == (1, 1, 3)
    assert card.edited / card.drafted == 0.5
    assert freeze(entries, tmp_path / "2")[0] == sha256 != freeze(entries[1:], tmp_path / "3")[0]


@pytest.mark.parametrize("name", ["train.jsonl", "card.json", "manifest.txt", "sides.txt"])
@pytest.mark.parametrize("change", [lambda rows: rows[1:], lambda rows: rows + rows[:1], lambda rows: rows[::-1]])
def test_any_change_to_a_version_is_noticed(tmp_path: Path, name: str, change) -> None:
    path = frozen(tmp_path / "1", map(trajectory, range(3))) / name
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(InputError, match="since"):
        list(read(path.parent, "train"))


def test_a_withdrawn_case_leaves_a_record_and_the_hash_still_holds(tmp_path: Path) -> None:
    items = [trajectory(1), fight(2, case="secret"), fight(3, case="secret"), trajectory(4)]
    folder = frozen(tmp_path / "1", items, wish="train")
    sha256 = seal.hash_of(folder)
    assert withdraw(folder, "secret", "deleted") == withdraw(folder, "secret", "again") == 2
    assert seal.verify(folder, sha256) == 2
    assert [(record.id, record.why) for record in seal.withdrawn(folder)] == [("2", "deleted"), ("3", "deleted")]
    assert not [
        path for path in folder.iterdir() if b"secret" in path.read_bytes() or b"Was there a fight" in path.read_bytes()
    ]


def test_a_freeze_that_fails_leaves_nothing(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="nothing to freeze"):
        freeze([], tmp_path / "1")
    assert not list(tmp_path.iterdir())


def test_exported_files_that_leak_are_refused(tmp_path: Path) -> None:
    (tmp_path / "train.jsonl").write_text(trajectory(1).model_dump_json())
    (tmp_path / "test.jsonl").write_text(trajectory(2).model_dump_json())
    assert list(read(tmp_path, "train")) == [trajectory(1)]
    (tmp_path / "test.jsonl").write_text(trajectory(2, sources=[source(1)]).model_dump_json())
    with pytest.raises(InputError, match="leaks"):
        read(tmp_path, "train")


def test_several_processes_freeze_the_same_version_as_one(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    entries = [Entry((fight if number % 3 else trajectory)(number).model_dump_json()) for number in range(30)]
    alone = freeze(entries, tmp_path / "1")
    monkeypatch.setattr("training.datasets.freezing.BATCH", 4)
    monkeypatch.setattr("training.datasets.freezing.ITEMS_A_PROCESS", 15)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert freeze(entries, tmp_path / "2") == alone
    assert seal.verify(tmp_path / "2") == 30
