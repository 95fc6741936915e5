"""Networks on the CPU. Each batch runs on a stream of its own, whichever thread it came from."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openvino as ov
from filelock import FileLock

from tool_runtime.errors import ModelError
from tool_runtime.models.converted import converted
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.runtime import Arrays, Graph, in_batches
from tool_runtime.models.sources import Pin

core = Lazy(ov.Core)
_bindings = threading.Lock()
"""OpenVINO's bindings set up their NumPy types on first use, and two threads that do so at once can deadlock."""


def precision() -> str:
    """bf16 where the processor has it. Elsewhere f32, also on Arm, whose f16 overflows in transformers."""
    return "bf16" if "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"


def throughput_settings() -> dict[str, object]:
    return {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "INFERENCE_PRECISION_HINT": precision(),
        "ENABLE_CPU_PINNING": False,  # decoders and other workers share the cores
    }


def _compile(path: Path) -> ov.CompiledModel:
    settings = throughput_settings() | {"CACHE_DIR": str(path.with_name("compiled"))}
    try:
        with FileLock(path.with_name("lock")):  # OpenVINO writes its cache in place
            return core().compile_model(path, "CPU", settings)
    except RuntimeError as error:
        raise ModelError(f"OpenVINO cannot load {path.parent}. Delete it and run `vto models pull`.") from error


def infer(request: ov.InferRequest, inputs: Arrays) -> Arrays:
    with _bindings:
        request.start_async(inputs)
    request.wait()
    with _bindings:
        return tuple(request.results.to_tuple())


class Streams:
    """A thread for each of a compiled model's streams, with a request of its own."""

    def __init__(self, compiled: ov.CompiledModel) -> None:
        self._compiled = compiled
        self._threads = ThreadPoolExecutor(compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"), "openvino")
        self._stream = threading.local()

    def map(self, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        return self._threads.map(self._infer, batches)

    def _infer(self, batch: Arrays) -> Arrays:
        if not hasattr(self._stream, "request"):
            self._stream.request = self._compiled.create_infer_request()
        return infer(self._stream.request, batch)


class OpenVinoNetwork:
    def __init__(self, pin: Pin, graph: Graph) -> None:
        self._batch = graph.cpu_batch
        path = converted(pin, graph)
        self.labels: tuple[str, ...] = tuple(json.loads(path.with_name("labels.json").read_bytes()))
        self._streams = Streams(_compile(path))

    def run(self, examples: Sequence[Arrays]) -> list[Arrays]:
        return in_batches(examples, self._batch, self._streams.map)
