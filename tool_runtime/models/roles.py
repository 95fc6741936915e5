"""The roles that tools ask for, and the models that fill them by default."""

from dataclasses import dataclass

from tool_runtime.errors import InputError


@dataclass(frozen=True)
class Choice:
    name: str
    """A hub repository (`owner/name`), or one weights file in it (`owner/name/file.pt`)."""
    revision: str = "main"


@dataclass(frozen=True)
class Role:
    accessor: str
    """`module:name` of the role's `Resident`."""
    choices: tuple[Choice, ...]
    """Best first. The first that can be fetched is pinned."""
    files: tuple[str, ...]
    """Patterns of the files to fetch from a repository. Each must match something."""
    model_types: tuple[str, ...]
    """The architectures that the adapter can run, as config.json names them. "yolo" stands for a .pt file."""


WEIGHTS = ("config.json", "model*.safetensors*")
BLAZEPOSE = Choice("pypi/mediapipe/pose_landmark_full.tflite", "0.10.21")
YOLO, YOLO_POSE = "Ultralytics/YOLO11/yolo11s.pt", "Ultralytics/YOLO11/yolo11s-pose.pt"
PUBLISHED = {
    YOLO: "85a76fe86dd8afe384648546b56a7a78580c7cb7b404fc595f97969322d502d5",
    YOLO_POSE: "1060bda4a27012060eca246f9b2adeea22eabb045a1e58f8d229be29b7ebc2ba",
}
"""The SHA-256 of each default that is a pickle. No other file is taken under its name."""

ROLES = {
    "embedder": Role(
        "tool_runtime.models.embedder:embedder",
        (Choice("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"),),
        (*WEIGHTS, "preprocessor_config.json", "tokenizer.json"),
        ("siglip",),
    ),
    "detector": Role(
        "tool_runtime.models.detector:detector",
        (
            Choice(YOLO),
            Choice("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"),
        ),
        (*WEIGHTS, "preprocessor_config.json"),
        ("yolo", "detr"),
    ),
    "appearance": Role(
        "tool_runtime.models.appearance:appearance",
        (Choice("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),),
        (*WEIGHTS, "preprocessor_config.json"),
        ("dinov2",),
    ),
    "action": Role(
        "tool_runtime.models.action:action_encoder",
        (Choice("microsoft/xclip-base-patch32", "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"),),
        (*WEIGHTS, "preprocessor_config.json", "tokenizer.json"),
        ("xclip",),
    ),
    "pose": Role(
        "tool_runtime.models.pose:pose_estimator",
        (Choice(YOLO_POSE), BLAZEPOSE),
        (),
        ("yolo", "blazepose"),
    ),
    "silhouettes": Role("tool_runtime.models.pose:silhouette_cutter", (BLAZEPOSE,), (), ("blazepose",)),
    "grounding": Role(
        "tool_runtime.models.grounding:grounder",
        (Choice("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"),),
        (*WEIGHTS, "preprocessor_config.json", "tokenizer.json"),
        ("siglip", "grounding-dino"),
    ),
    "plates": Role(
        "tool_runtime.models.ocr:text_reader", (Choice("pypi/rapidocr", "3.10.0"),), ("*det*.onnx", "*rec*.onnx"), ()
    ),
    "sentences": Role(
        "tool_runtime.models.sentences:sentence_encoder",
        (
            Choice(
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            ),
        ),
        (*WEIGHTS, "tokenizer.json"),
        ("bert", "xlm-roberta", "mpnet"),
    ),
}

ON_DEMAND = {
    "describer": Role(
        "tool_runtime.models.describer:describer",
        (Choice("HuggingFaceTB/SmolVLM2-500M-Video-Instruct", "4cde9d208e19519c36917aa170fffc7e381aa0ad"),),
        (*WEIGHTS, "tokenizer.json"),
        ("smolvlm",),
    ),
}
"""Large and seldom needed, so they are fetched and loaded on first use, or by name."""

PROFILES = {"gpu": {"grounding": "IDEA-Research/grounding-dino-base"}}
"""Larger models that a site may choose, by role."""
SERVED = {"gpu": "Qwen/Qwen3-VL-8B-Instruct"}
"""The vision-language model of each profile. It fills no role, since a server of the site's own runs it."""


def role_named(name: str) -> Role:
    roles = ROLES | ON_DEMAND
    if name not in roles:
        raise InputError(f"There is no role called {name!r}. The roles are {', '.join(roles)}.")
    return roles[name]
