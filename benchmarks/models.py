"""Each model against stock transformers on this machine: python -m benchmarks.models [ROLE...]"""

import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
from transformers import AutoModel, AutoModelForObjectDetection, AutoProcessor, AutoTokenizer

from tests.footage import people_frame
from tool_runtime.models.detector import detector
from tool_runtime.models.embedder import embedder
from tool_runtime.models.roles import ROLES
from tool_runtime.models.runtime import device
from tool_runtime.models.sentences import sentence_encoder
from tool_runtime.models.sources import fetch

ROUNDS = 3
STOCK_DEVICE = device().removeprefix("torch-")
FRAMES = [people_frame(at_s) for at_s in range(8 if STOCK_DEVICE == "cpu" else 256)]
Work = Callable[[], object]


def timed(work: Work) -> tuple[float, float]:
    """Wall and CPU seconds."""
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall_s, time.process_time() - cpu_s


def compare(what: str, items: int, stock: Work, ours: Work, *, in_process: bool = True) -> None:
    """The two take turns, so that both meet the same load. The first round warms up."""
    rounds = [(*timed(stock), *timed(ours)) for _ in range(ROUNDS + 1)][1:]
    stock_s, stock_cpu_s, ours_s, ours_cpu_s = map(statistics.median, zip(*rounds, strict=True))
    cpu = f"{stock_cpu_s / ours_cpu_s:.1f}" if in_process else ""
    print(f"| {what} | {1000 * stock_s / items:.0f} | {1000 * ours_s / items:.0f} | {stock_s / ours_s:.1f} | {cpu} |")


def time_embedder() -> None:
    path = embedder().pin.name  # the stock classes need files that we do not fetch
    processor = AutoProcessor.from_pretrained(path)
    model = AutoModel.from_pretrained(path).to(STOCK_DEVICE)

    def stock() -> object:
        inputs = processor(images=FRAMES, return_tensors="pt").to(STOCK_DEVICE)
        return model.get_image_features(**inputs).pooler_output.cpu()

    def from_threads() -> object:
        with ThreadPoolExecutor() as threads:
            return list(threads.map(embedder().embed_pictures, ([frame] for frame in FRAMES)))

    compare("embed a picture, in a batch", len(FRAMES), stock, lambda: embedder().embed_pictures(FRAMES))
    compare("embed a picture, singly from threads", len(FRAMES), stock, from_threads)


def time_detector() -> None:
    path = fetch(ROLES["detector"].choices[-1], ROLES["detector"]).name
    processor = AutoProcessor.from_pretrained(path)
    model = AutoModelForObjectDetection.from_pretrained(path).to(STOCK_DEVICE)
    frames = FRAMES[: 2 if STOCK_DEVICE == "cpu" else 16]

    def stock() -> object:
        return model(**processor(images=frames, return_tensors="pt").to(STOCK_DEVICE)).logits.cpu()

    compare(f"detect: {detector().id} against DETR", len(frames), stock, lambda: detector().detect(frames))


def time_sentences() -> None:
    path = sentence_encoder().pin.name
    tokenizer, model = AutoTokenizer.from_pretrained(path), AutoModel.from_pretrained(path).to(STOCK_DEVICE)

    def question() -> str:
        return f"Is there a fire on camera {uuid.uuid4().hex[:6]}?"  # never cached

    def stock() -> object:
        return model(**tokenizer(question(), return_tensors="pt").to(STOCK_DEVICE)).last_hidden_state.mean(1).cpu()

    def process(code: str) -> Work:
        return lambda: subprocess.run([sys.executable, "-c", code, question(), path], check=True, capture_output=True)

    stock_process = process(
        "import sys; from transformers import AutoModel as M, AutoTokenizer as T; _, text, path = sys.argv;"
        "M.from_pretrained(path)(**T.from_pretrained(path)(text, return_tensors='pt'))"
    )
    our_process = process(
        "import sys; from tool_runtime.models.sentences import sentence_encoder as s; s().encode(sys.argv[1:2])"
    )
    compare("encode a new question", 1, stock, lambda: sentence_encoder().encode([question()]))
    compare("encode a new question, whole process", 1, stock_process, our_process, in_process=False)


if __name__ == "__main__":
    benchmarks = {"embedder": time_embedder, "detector": time_detector, "sentences": time_sentences}
    print(f"| on {device()} | stock, ms | ours, ms | times faster | times less CPU |\n| --- | --- | --- | --- | --- |")
    with torch.inference_mode():
        for role in sys.argv[1:] or benchmarks:
            benchmarks[role]()
