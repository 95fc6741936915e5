from pathlib import Path

import numpy as np
import pytest
import torch

from tests.footage import people_frame
from tool_runtime.models import converted
from tool_runtime.models.base import Picture
from tool_runtime.models.detections import Detections, iou
from tool_runtime.models.detector import Detector, detector
from tool_runtime.models.pull import use
from tool_runtime.models.quiet_ultralytics import quiet_ultralytics

pytestmark = pytest.mark.usefixtures("with_detr")


def detections(*rows: tuple[str, float, list[float]]) -> Detections:
    labels, scores, boxes = zip(*rows, strict=True)
    return Detections(np.array(boxes, np.float32), np.array(scores, np.float32), labels)


def test_boxes_are_in_each_pictures_own_pixels(street: Picture) -> None:
    upright, wide, small = detector().detect([street, people_frame(), street[::2, ::2]])
    bus = np.array([[20, 230, 800, 740]], np.float32)
    assert iou(upright.labelled("bus").boxes_xyxy_px, bus)[0, 0] > 0.9
    assert iou(small.labelled("bus").boxes_xyxy_px, bus / np.float32(2))[0, 0] > 0.9
    assert len(upright.labelled("person").above(0.9)) == 4
    assert len(wide.labelled("person").above(0.9)) >= 4


def test_a_blank_sliver_holds_nobody() -> None:
    assert not detector().detect([np.zeros((1, 900, 3), np.uint8)])[0].labelled("person").above(0.9)


def test_torch_agrees_with_openvino(street: Picture, monkeypatch: pytest.MonkeyPatch) -> None:
    first = detector().detect([street])[0].above(0.9)
    monkeypatch.setenv("VTO_DEVICE", "torch-cpu")
    second = Detector(detector().pin).detect([street])[0].above(0.9)
    assert sorted(first.labels) == sorted(second.labels)
    assert iou(first.boxes_xyxy_px, second.boxes_xyxy_px).max(axis=1).min() > 0.9


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_yolo_gives_the_librarys_own_boxes(device: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VTO_DEVICE", device)
    monkeypatch.setattr(converted, "hub_cache", lambda: tmp_path / "hub")
    library = quiet_ultralytics()
    untrained = library.YOLO("yolo11n.yaml")
    with torch.no_grad():
        untrained.model.model[-1].cv3[-1][-1].bias[2] = 1.0  # class 2 wherever the coarsest grid looks
        untrained.model.model[-1].cv2[-1][-1].bias[1::16] = 20.0  # in boxes too small to suppress each other
    untrained.save(tmp_path / "yolo.pt")
    picture = people_frame()[:320:2, ::2]

    use("detector", str(tmp_path / "yolo.pt"))
    ours = detector().detect([picture])[0]

    theirs = library.YOLO(tmp_path / "yolo.pt").predict(picture[..., ::-1].copy(), conf=0.1, device="cpu")[0].boxes
    assert len(ours) == len(theirs) == 200
    assert set(ours.labels) == {detector().labels[2]}
    assert np.allclose(ours.scores, theirs.conf, atol=0.01)
    assert iou(ours.boxes_xyxy_px, theirs.xyxy.numpy()).max(axis=1).min() > 0.95


def test_a_duplicate_is_dropped_but_another_label_in_its_place_is_kept() -> None:
    box = [0.0, 0, 10, 10]
    found = detections(("car", 0.5, box), ("car", 0.9, [0, 0, 10, 11]), ("bus", 0.6, box), ("car", 0.2, [8, 8, 20, 20]))
    assert found.without_duplicates(0.7).scores.tolist() == pytest.approx([0.9, 0.6, 0.2])


@pytest.mark.parametrize(("score", "box"), [(1.5, [0, 0, 1, 1]), (0.5, [5, 0, 1, 1]), (0.5, [0, 0, np.nan, 1])])
def test_an_impossible_detection_is_refused(score: float, box: list[float]) -> None:
    with pytest.raises(ValueError, match="must"):
        detections(("car", score, box))
