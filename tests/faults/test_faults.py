"""Each fault strikes six activities at once. They share one site, so they lie in one file."""

from collections.abc import Iterator

import pytest

from tests.faults import stack
from tests.faults.activities import TRAINING_STEPS, Training
from tests.faults.drill import Drill
from tests.faults.faults import FAULTS


@pytest.fixture(scope="module")
def drill() -> Iterator[Drill]:
    with stack.running() as running:
        yield Drill(running)


@pytest.mark.parametrize("name", FAULTS)
def test_all_work_resumes_and_nothing_is_lost(drill: Drill, name: str) -> None:
    if name == "fill_disk" and not drill.stack.has_own_disk:
        pytest.skip("this user may not mount a small disk to fill")
    drill.begin()
    with FAULTS[name](drill.stack, drill.activities) as is_felt:
        for activity in drill.activities:
            activity.let_go()
        drill.stack.wait_until(is_felt, "the fault to be felt")
    assert [drill.check(activity).cause for activity in drill.activities] == [None] * 6
    drill.check_site()


def test_training_that_met_the_faults_ends_with_one_policy(drill: Drill) -> None:
    training = next(each for each in drill.activities if isinstance(each, Training))
    training.begin()
    training.gate.open()
    ending = drill.check(training)
    assert (ending.cause, len(ending.steps)) == (None, TRAINING_STEPS)


def test_file_that_kills_its_worker_is_set_aside_and_its_neighbour_is_not(drill: Drill) -> None:
    site, get = drill.stack, drill.stack.get
    case, poison, innocent = site.open_case("Poison"), site.clip("calm"), site.clip("calm")
    slow = site.gate("ingest", stack.sha256(innocent))
    deadly = site.gate("ingest", stack.sha256(poison), kills=True)
    files = [site.upload(case, "innocent.mp4", innocent)]
    site.wait_until(slow.holding, "the neighbour to be under way")
    files.append(site.upload(case, "poison.mp4", poison))
    run = site.send("POST", f"/cases/{case}/runs", question="Is there a fire?", policy="playbook")["id"]
    site.wait_until(lambda: len(deadly.marks()) >= 2 or len(slow.marks()) >= 2, "the worker to come back")
    slow.open()
    site.wait_until(lambda: get(f"/runs/{run}")["state"] == "done", "the question")
    assert [get(f"/files/{file}")["state"] for file in files] == ["ready", "failed"]
    report = get(f"/runs/{run}")
    assert (report["verdict"], len(deadly.marks())) == ("inconclusive", 4)
    assert "poison.mp4 (its worker died 4 times while working on it, so it was set aside)" in report["answer"]
    drill.check_site()
