from tests.analysis.world import World, asking, event


def labels_cited(kind: str, end_s: float) -> list[str]:
    rough = event("anomaly", 15, end_s).model_copy(update={"label": kind})
    run = World(events=[event("fire", 20, 23), rough]).run(asking("detect_anomaly", "detect_fire_smoke"))
    return [finding.hazard or "" for finding in run.findings]


def test_a_fire_that_the_anomaly_tool_also_saw_is_cited_once() -> None:
    assert labels_cited("fire", 30) == ["fire"]


def test_an_anomaly_that_says_more_or_lasts_much_longer_is_cited_too() -> None:
    assert labels_cited("arson", 30) == labels_cited("fire", 90) == ["anomaly", "fire"]


def test_an_anomaly_that_is_cited_as_a_fire_is_not_reported_as_absent() -> None:
    events = [event("fire", 20, 23), event("anomaly", 15, 30).model_copy(update={"label": "fire"})]
    run = World(events=events).run(asking("detect_anomaly", "detect_fire_smoke"))
    assert "unusual events" not in run.answer
