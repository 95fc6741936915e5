"""The adapters for models that are best for users, on the real libraries with untrained weights."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import torch
import transformers

from tests.footage import people_frame, people_picture
from tests.tools.scenes import run
from tool_runtime.models import converted, grounding_dino
from tool_runtime.models.detections import iou
from tool_runtime.models.grounding import grounder
from tool_runtime.models.pose import pose_estimator
from tool_runtime.models.pull import use, use_profile
from tool_runtime.models.quiet_ultralytics import quiet_ultralytics
from tool_runtime.models.roles import PROFILES
from tool_runtime.models.yolo_pose import INPUT_PX, MARGIN

library: Any = transformers


def test_yolo_pose_gives_the_librarys_own_joints(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(converted, "hub_cache", lambda: tmp_path / "hub")
    untrained = quiet_ultralytics().YOLO("yolo11n-pose.yaml")
    with torch.no_grad():
        untrained.model.model[-1].cv3[-1][-1].bias[:] = 1.0  # a person wherever the coarsest grid looks
        untrained.model.model[-1].cv2[-1][-1].bias[1::16] = 20.0  # in boxes too small to suppress each other
    untrained.save(tmp_path / "pose.pt")
    picture = people_frame()[:INPUT_PX, :INPUT_PX]
    theirs = (
        quiet_ultralytics()
        .YOLO(tmp_path / "pose.pt")
        .predict(picture[..., ::-1].copy(), imgsz=INPUT_PX, device="cpu")[0]
    )

    use("pose", str(tmp_path / "pose.pt"))
    centre_xy, half_px = np.array([400, 200]), INPUT_PX / MARGIN / 4  # a box that is shown at twice its size
    [pose] = pose_estimator().poses(people_frame(), [(*centre_xy - half_px, *centre_xy + half_px)])

    in_view = (pose.keypoints[:, :2] - centre_xy) * 2 + INPUT_PX / 2
    assert np.abs(theirs.keypoints.xy.numpy() - in_view).max(axis=(1, 2)).min() < 2
    assert pose.score > 0


@pytest.fixture
def tiny_dino(tmp_path: Path) -> Path:
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "red", "ladder", "hat"]
    config = library.GroundingDinoConfig(
        backbone_config=library.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]),
        text_config=library.BertConfig(
            vocab_size=len(words), hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
        ),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=6,
    )
    folder = tmp_path / "dino"
    torch.manual_seed(0)
    library.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    library.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 256}).save_pretrained(folder)
    library.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    use("grounding", str(folder))
    return folder


def test_grounding_dino_gives_the_librarys_own_boxes(tiny_dino: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(grounding_dino, "LEAST_SCORE", 0.0)
    monkeypatch.setattr(grounding_dino, "MAX_IOU", 1.0)
    picture = people_frame()
    ours = grounder().find(picture, ["Red ladder", "hat"])

    processor = library.GroundingDinoProcessor(
        library.GroundingDinoImageProcessor.from_pretrained(tiny_dino), library.BertTokenizer.from_pretrained(tiny_dino)
    )
    inputs = processor(images=picture, text="red ladder. hat.", return_tensors="pt")
    with torch.no_grad():
        outputs = library.GroundingDinoForObjectDetection.from_pretrained(tiny_dino)(**inputs)
    [theirs] = processor.post_process_grounded_object_detection(outputs, threshold=-1, target_sizes=[(360, 640)])
    overlaps = iou(ours.boxes_xyxy_px, theirs["boxes"].numpy().clip(0, (640, 360, 640, 360)))
    assert len(ours) == 6 and overlaps.max(axis=1).min() > 0.99
    by_token = outputs.logits[0, overlaps.argmax(axis=1)].sigmoid().numpy()
    ladder, hat = by_token[:, 1:3].max(axis=1), by_token[:, 4]
    assert ours.labels == tuple(np.where(ladder >= hat, "Red ladder", "hat"))


def test_a_profile_fills_its_roles(tiny_dino: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(PROFILES["gpu"], "grounding", str(shutil.copytree(tiny_dino, tmp_path / "larger")))
    use_profile("gpu")
    assert grounder().id.startswith("larger@")


@pytest.mark.usefixtures("tiny_dino")
def test_the_weapon_tool_reports_what_grounding_dino_finds(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(grounding_dino, "FOUND_CONFIDENCE", 1e-6)
    result = run("detect_weapon", people_picture(tmp_path / "street.jpg"))
    assert result.status == "found" and result.models["grounding"].startswith("dino@")
