"""One way to run a network, on OpenVINO or on torch."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tool_runtime.errors import ModelError
from tool_runtime.models.sources import Pin

Arrays = tuple[NDArray[Any], ...]


@dataclass(frozen=True)
class Graph:
    """A network of a model, described without importing torch."""

    builder: str
    """`module:function` under `networks`, which makes a `Built` from the model's path."""
    cpu_batch: int = 1
    gpu_batch: int = 64
    recipe: int = 1
    """Raise it when the builder changes, so that sites convert again."""


class Network(Protocol):
    labels: tuple[str, ...]

    def run(self, examples: Sequence[Arrays]) -> list[Arrays]:
        """Each example's outputs, in order. Examples have no batch axis, and may differ in shape. Thread-safe."""


def device() -> str:
    """Where networks run: "cpu" in OpenVINO, or "cuda", "cuda:N" or "torch-cpu" in torch."""
    chosen = os.environ.get("VTO_DEVICE") or "auto"
    if chosen == "auto":
        return "cuda" if _has_cuda() else "cpu"
    if chosen in ("cpu", "torch-cpu", "cuda") or (chosen.startswith("cuda:") and chosen[5:].isdecimal()):
        return chosen
    raise ModelError(f"VTO_DEVICE is {chosen!r}. Set it to auto, cpu, cuda, cuda:N or torch-cpu.")


def torch_device() -> str:
    """`device`, as torch names it."""
    return device().removeprefix("torch-")


@cache
def _has_cuda() -> bool:
    if not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/dxg")):  # the second is WSL's
        return False
    import torch

    return torch.cuda.is_available()


def load(pin: Pin, graph: Graph) -> Network:
    if device() == "cpu":
        from tool_runtime.models.on_openvino import OpenVinoNetwork

        return OpenVinoNetwork(pin, graph)
    from tool_runtime.models.on_torch import TorchNetwork

    return TorchNetwork(pin, graph, torch_device())


def in_batches(
    examples: Sequence[Arrays], size: int, run_all: Callable[[Iterable[Arrays]], Iterable[Arrays]]
) -> list[Arrays]:
    """Stack examples of equal shape, so that none is padded, and put the outputs back in order."""
    alike: dict[object, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        alike[tuple(array.shape for array in example)].append(index)
    batches = [indices[start : start + size] for indices in alike.values() for start in range(0, len(indices), size)]
    stacked = (tuple(map(np.stack, zip(*(examples[index] for index in batch), strict=True))) for batch in batches)
    outputs: list[Arrays] = [()] * len(examples)
    for batch, arrays in zip(batches, run_all(stacked), strict=True):
        for row, index in enumerate(batch):
            outputs[index] = tuple(array[row] for array in arrays)
    return outputs
