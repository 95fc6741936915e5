"""Networks in torch: on CUDA in half precision, or on the CPU for comparison."""

import threading
from collections.abc import Iterable, Sequence

import torch

from tool_runtime.errors import ModelError
from tool_runtime.models.networks import build
from tool_runtime.models.runtime import Arrays, Graph, in_batches
from tool_runtime.models.sources import Pin


class TorchNetwork:
    def __init__(self, pin: Pin, graph: Graph, device: str) -> None:
        self._device = torch.device(device)
        self._on_gpu = self._device.type == "cuda"
        if self._on_gpu and (self._device.index or 0) >= torch.cuda.device_count():
            raise ModelError(f"torch sees no {device}. Check the driver with `nvidia-smi`, or set VTO_DEVICE=cpu.")
        self._batch = graph.gpu_batch
        self._lock = threading.Lock()
        try:
            built = build(graph.builder, pin.path)
            self._module = built.module.to(self._device)
        except Exception as error:
            raise ModelError(
                f"{pin.name} cannot be loaded ({error}). Check its files, or choose another with `vto models use`."
            ) from error
        self.labels = built.labels

    def run(self, examples: Sequence[Arrays]) -> list[Arrays]:
        return in_batches(examples, self._batch, self._run_all)

    def _run_all(self, batches: Iterable[Arrays]) -> list[Arrays]:
        # Every batch is queued before any is read back, so that the next is stacked while the GPU works.
        # Autocast keeps normalisation and softmax in single precision.
        with self._lock, torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self._on_gpu):
            queued = [self._module(*map(self._send, map(torch.from_numpy, batch))) for batch in batches]
        return [tuple(output.float().cpu().numpy() for output in outputs) for outputs in queued]

    def _send(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.pin_memory().to(self._device, non_blocking=True) if self._on_gpu else tensor
