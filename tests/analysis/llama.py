"""A real llama.cpp server with a small chat model."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from webapp.launcher.install import install_missing
from webapp.launcher.programs import Program
from webapp.launcher.supervisor import Supervisor

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA = Program(
    title="llama.cpp",
    executables=("llama-server",),
    version_flag="--version",
    oldest=(0, 0),
    conda="llama.cpp=*=cpu*",
    apt="llama.cpp",
    brew="llama.cpp",
    is_service=False,
)


@contextmanager
def llama_server(folder: Path, api_key: str) -> Iterator[str]:
    with Supervisor(folder) as supervisor:
        install_missing([LLAMA], supervisor, print)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    model = _converted(folder / "model.gguf")
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --threads 1 --api-key {api_key}"
    with subprocess.Popen([LLAMA.require() / "llama-server", "--model", model, *options.split()]) as server:
        try:
            while not _is_up(port):
                assert server.poll() is None, "llama-server stopped"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(port: int) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
    return False


def _converted(path: Path) -> Path:
    """The hub has this model as safetensors, and llama.cpp's packages leave out its converter."""
    source = Path(
        snapshot_download(MODEL, allow_patterns=["*config.json", "tokenizer.json", "merges.txt", "model.safetensors"])
    )
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = json.loads((source / "tokenizer.json").read_bytes())["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token.startswith("<|") else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = tensor.float().numpy()
        if heads := rotated.get(name.split(".")[-2]):  # llama.cpp pairs neighbouring rows for rotary positions
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
