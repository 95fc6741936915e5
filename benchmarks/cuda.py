"""The CUDA paths, for a machine with a GPU and no model hub: python -m benchmarks.cuda [networks] [index]

The architectures are the real ones and the weights are random, so this shows speed and numerical agreement, and
nothing about accuracy.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np
import torch
import transformers as hf
from PIL import Image
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from tests.footage import people_frame
from tool_runtime.index import scan
from tool_runtime.index.load import index_of
from tool_runtime.media.hardware import hardware_decoder
from tool_runtime.media.source import library_of
from tool_runtime.models.detector import Detector
from tool_runtime.models.embedder import Embedder
from tool_runtime.models.lock import record
from tool_runtime.models.on_torch import TorchNetwork
from tool_runtime.models.quiet_ultralytics import quiet_ultralytics
from tool_runtime.models.roles import ROLES
from tool_runtime.models.runtime import Graph, device
from tool_runtime.models.sources import Pin, adopt

DEVICE = device().removeprefix("torch-")
SCRATCH = tempfile.TemporaryDirectory()
HOME = Path(SCRATCH.name)
CLIP_S, RATE = int(os.environ.get("CLIP_S", 600)), 25


def saved(name: str, model: hf.PreTrainedModel, processor: hf.BaseImageProcessor) -> Pin:
    model.save_pretrained(HOME / name)
    processor.save_pretrained(HOME / name)
    return Pin(str(HOME / name), "random")


def yolo(name: str) -> Pin:
    quiet_ultralytics().YOLO(f"{name}.yaml").save(HOME / f"{name}.pt")
    return Pin(str(HOME / f"{name}.pt"), "random")


def siglip() -> tuple[Pin, Callable[[list[np.ndarray]], object]]:
    """And stock transformers with the same weights."""
    model, processor = hf.SiglipModel(hf.SiglipConfig(text_config={"vocab_size": 100})), hf.SiglipImageProcessor()
    pin = saved("siglip", model, processor)
    model.to(DEVICE).eval()
    return pin, lambda frames: model.get_image_features(**processor(frames, return_tensors="pt").to(DEVICE))[1].cpu()


def seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """After one round to warm up."""
    work()
    times_s = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began)
    return statistics.median(times_s)


def networks() -> None:
    embedder, stock_embedder = siglip()
    detr_model = hf.DetrForObjectDetection(hf.DetrConfig(backbone_config=hf.ResNetConfig(out_features=["stage4"])))
    detr_processor = hf.DetrImageProcessor()
    detr, yolo_objects = saved("detr", detr_model, detr_processor), yolo("yolo11s")
    dinov2 = hf.Dinov2Model(hf.Dinov2Config(hidden_size=384, num_attention_heads=6))
    graphs = {
        "siglip:pictures": (embedder, (224, 224, 3)),
        "detr:objects": (detr, (360, 640, 3)),
        "yolo:objects": (yolo_objects, (384, 640, 3)),
        "yolo_pose:poses": (yolo("yolo11s-pose"), (256, 256, 3)),
        "xclip:clips": (saved("xclip", hf.XCLIPModel(hf.XCLIPConfig()), hf.CLIPImageProcessor()), (8, 224, 224, 3)),
        "dinov2:people": (saved("dinov2", dinov2, hf.BitImageProcessor()), (224, 98, 3)),
    }
    print("| network | error against f32 on the CPU | ms each |\n| --- | --- | --- |")
    for builder, (pin, shape) in graphs.items():
        examples = [(np.random.default_rng(0).integers(0, 256, shape, np.uint8),)] * (2 if DEVICE == "cpu" else 128)
        network = TorchNetwork(pin, Graph(builder), DEVICE)
        ours, exact = network.run(examples[:1])[0][0], TorchNetwork(pin, Graph(builder), "cpu").run(examples[:1])[0][0]
        each_ms = 1000 * seconds(lambda: network.run(examples)) / len(examples)  # noqa: B023
        print(f"| {builder} | {np.linalg.norm(ours - exact) / np.linalg.norm(exact):.2%} | {each_ms:.2f} |")

    frames = [people_frame(at_s) for at_s in range(1 if DEVICE == "cpu" else 256)]
    few, ours, detector, fast = frames[:32], Embedder(embedder), Detector(detr), Detector(yolo_objects)
    detr_model.to(DEVICE).eval()
    stock_detr_s = seconds(lambda: detr_model(**detr_processor(few, return_tensors="pt").to(DEVICE)).logits.cpu())
    print("| from frames | times faster than stock transformers |\n| --- | --- |")
    print(f"| embed | {seconds(lambda: stock_embedder(frames)) / seconds(lambda: ours.embed_pictures(frames)):.1f} |")
    print(f"| detect, DETR | {stock_detr_s / seconds(lambda: detector.detect(few)):.1f} |")
    print(f"| detect, YOLO against DETR | {stock_detr_s / seconds(lambda: fast.detect(few)):.1f} |")


def index() -> None:
    pin, stock_embedder = siglip()
    clip, hardware = _long_clip(), hardware_decoder()
    Tokenizer(WordLevel({"?": 0}, "?")).save(str(pin.path / "tokenizer.json"))
    record("embedder", adopt(pin.path, ROLES["embedder"]), replace=True)
    began = time.perf_counter()
    video, number = cv2.VideoCapture(str(clip)), 0
    while (frame := video.read()[1]) is not None and number < 60 * RATE:
        if number % RATE == 0:
            stock_embedder([frame[..., ::-1].copy()])
        number += 1
    stock_s = (time.perf_counter() - began) * CLIP_S * RATE / number
    print(f"stock, scaled from its first minute: {stock_s:.1f} s; hardware decoding: {hardware is not None}")
    for name, decoder in (("warming up", None), ("software", None), ("hardware", hardware)):
        scan.hardware_decoder = lambda: decoder  # noqa: B023
        with clip.open("ab") as file:
            file.write(b"\0\0\0\x08free")  # new content, so that nothing is cached
        began = time.perf_counter()
        samples = index_of(library_of([clip])[clip.name]).samples
        took_s = time.perf_counter() - began
        print(f"{name}: {took_s:.1f} s, {stock_s / took_s:.1f} times stock, activity {samples.activity.mean():.4f}")


def _long_clip() -> Path:
    """1080p with a key frame every 2 s. Ten seconds are encoded, and repeated."""
    with av.open(HOME / "part.mp4", "w") as part:
        stream = part.add_stream("libx264", RATE, {"preset": "veryfast", "g": "50"}, width=1920, height=1080)
        for number in range(10 * RATE):
            picture = Image.fromarray(people_frame(number / RATE)).resize((1920, 1080), Image.Resampling.NEAREST)
            part.mux(stream.encode(av.VideoFrame.from_image(picture)))
        part.mux(stream.encode(None))
    (HOME / "parts.txt").write_text("file part.mp4\n" * (CLIP_S // 10))
    with av.open(HOME / "parts.txt", format="concat") as parts, av.open(HOME / "long.mp4", "w") as whole:
        stream = whole.add_stream_from_template(parts.streams.video[0])
        for packet in parts.demux():
            if packet.dts is not None:
                packet.stream = stream
                whole.mux(packet)
    return HOME / "long.mp4"


if __name__ == "__main__":
    os.environ["VTO_HOME"] = str(HOME)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    for section in sys.argv[1:] or ["networks", "index"]:
        {"networks": networks, "index": index}[section]()
