"""The process that turns a torch network into OpenVINO's format: convert BUILDER MODEL TARGET."""

import json
import sys
from pathlib import Path

import openvino as ov
import torch

from tool_runtime.cache import replacing
from tool_runtime.models.networks import build


def convert(builder: str, model: Path, target: Path) -> None:
    built = build(builder, model)
    with torch.no_grad():
        network = ov.convert_model(built.module, example_input=built.example, input=list(built.shapes))
    target.with_name("labels.json").write_text(json.dumps(built.labels))
    with replacing(target) as scratch:
        ov.save_model(network, scratch, compress_to_fp16=True)
        scratch.with_suffix(".bin").replace(target.with_suffix(".bin"))


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
