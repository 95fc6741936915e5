from tool_runtime.vision.findings import findings_in


def spans(scores: list[float], **options: float) -> list[tuple[float, float, float]]:
    timeline = [(float(at_s), score) for at_s, score in enumerate(scores)]
    return [(f.start_s, f.at_s, f.end_s) for f in findings_in(timeline, "x", "a.mp4", (0, len(scores)), **options)]


def test_a_finding_is_keyed_on_its_peak_and_ends_between_samples() -> None:
    assert spans([0, 0.6, 0.9, 0.7, 0, 0]) == [(0.5, 2, 3.5)]


def test_a_short_dip_does_not_split_a_finding() -> None:
    assert len(spans([0.9, 0, 0.8])) == 1
    assert len(spans([0.9, 0, 0, 0, 0, 0, 0.8])) == 2


def test_middling_scores_prolong_a_finding_but_never_make_one() -> None:
    assert spans([0.9, 0.4, 0.4, 0], hold_score=0.3) == [(0, 0, 2.5)]
    assert spans([0.4, 0.4], hold_score=0.3) == []


def test_a_finding_does_not_spread_over_a_gap_in_the_recording() -> None:
    (finding,) = findings_in([(0, 0), (60, 0.9), (61, 0)], "x", "a.mp4", (0, 62))
    assert finding.start_s == 59
