"""A Llama model, such as SmolLM2, on the CPU. It runs in single precision, because bf16 changed some calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import openvino as ov
from PIL.Image import Image

from analysis.policies.decoding import Logits
from analysis.policies.llama_graph import llama_graph
from tool_runtime.models.on_openvino import core, infer

BLOCK_TOKENS = 64
"""Memory grows by blocks, because OpenVINO compiles kernels for each new shape."""
PASS_TOKENS = 256


def is_plain_llama(config: Any) -> bool:
    return bool(
        config.model_type == "llama"
        and config.hidden_act == "silu"
        and config.rope_parameters["rope_type"] in ("default", "llama3")
        and not (config.attention_bias or config.mlp_bias)
    )


class OpenVinoLlama:
    def __init__(self, model: Any) -> None:
        self.config = model.config
        self.embeddings = model.get_input_embeddings().weight.detach().numpy().copy()
        self.frequencies = model.model.rotary_emb.inv_freq.numpy().copy()
        settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
        self.compiled = core().compile_model(llama_graph(model), "CPU", settings)

    def memory(self) -> "OpenVinoMemory":
        return OpenVinoMemory(self)


class OpenVinoMemory:
    def __init__(self, llama: OpenVinoLlama) -> None:
        self._llama, config = llama, llama.config
        self._request = llama.compiled.create_infer_request()
        shape = (2 * config.num_hidden_layers, config.num_key_value_heads, 0, config.head_dim)
        self._kept: Any = np.zeros(shape, np.float32)

    def read(self, tokens: list[int], start: int, rows: int, images: Sequence[Image]) -> Logits:
        while len(tokens) >= PASS_TOKENS + rows:
            self._pass(tokens[:PASS_TOKENS], start, 1)
            tokens, start = tokens[PASS_TOKENS:], start + PASS_TOKENS
        return self._pass(tokens, start, rows)

    def _pass(self, tokens: list[int], start: int, rows: int) -> Logits:
        llama, count = self._llama, len(tokens)
        room = -(-(start + count) // BLOCK_TOKENS) * BLOCK_TOKENS
        if room != self._kept.shape[2]:
            self._resize(room, start)
        angles = np.tile(np.outer(np.arange(start, start + count, dtype=np.float32), llama.frequencies), 2)[None, None]
        visible = np.hstack([np.broadcast_to(np.arange(room) < start, (count, room)), np.tri(count, dtype=bool)])
        sharing = llama.config.num_attention_heads // llama.config.num_key_value_heads
        mask = np.tile(np.where(visible, np.float32(0), np.float32(-np.inf)), (1, 1, sharing, 1))
        inputs = (llama.embeddings[tokens][None], np.cos(angles), np.sin(angles), mask, np.arange(count - rows, count))
        logits, fresh = infer(self._request, inputs)
        self._kept[:, :, start : start + count] = fresh
        return np.asarray(logits[0])

    def _resize(self, room: int, start: int) -> None:
        self._kept = np.pad(self._kept[:, :, :start], [(0, 0), (0, 0), (0, room - start), (0, 0)])
        for port, kept in zip(self._llama.compiled.inputs[-len(self._kept) :], self._kept[:, None], strict=True):
            self._request.set_tensor(port, ov.Tensor(kept, shared_memory=True))
