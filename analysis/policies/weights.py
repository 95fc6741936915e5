"""From a policy's folder to a model that is ready to write, on the fastest runtime that can run it."""

import threading
from typing import Any

import torch
from peft import PeftModel, get_peft_model_state_dict
from safetensors import safe_open
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.utils.logging import disable_progress_bar

from analysis.policies.base import PolicyError
from analysis.policies.chat import Chat
from analysis.policies.decoding import Network
from analysis.policies.folder import ADAPTER_WEIGHTS, Folder
from analysis.policies.on_torch import TorchModel
from analysis.policies.writer import Writer
from tool_runtime.models import runtime

_loading = threading.Lock()
"""transformers changes torch's global defaults while it loads a model."""


def load_writer(folder: Folder) -> Writer:
    with _loading:
        try:
            model, chat = load_model(folder, runtime.torch_device()), load_chat(folder)
            if len(chat.tokenizer) > model.get_input_embeddings().num_embeddings:
                raise ValueError("its tokenizer has more tokens than its weights")
            return Writer(chat, _network(model, chat), model.config.get_text_config().max_position_embeddings)
        except Exception as error:  # the errors of the hub, transformers, PEFT and safetensors share no base
            cause = " ".join(str(error).split())[:300] or type(error).__name__
            raise PolicyError(f"the policy in {folder.path} cannot be loaded: {cause}") from error


def _network(model: Any, chat: Chat) -> Network:
    if runtime.device() == "cpu":
        from analysis.policies.on_openvino import OpenVinoLlama, is_plain_llama

        if is_plain_llama(model.config):
            return OpenVinoLlama(model)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each shape, and each pass has a new one
    return TorchModel(model, chat.processor)


def load_chat(folder: Folder) -> Chat:
    source = folder.path if (folder.path / "tokenizer.json").exists() else folder.model()
    return Chat.load(str(source), brief=folder.brief, pictures=folder.pictures)


def load_model(folder: Folder, device: str) -> Any:
    """An adapter is merged only in single precision, since half would round much of it away."""
    disable_progress_bar()  # type: ignore[no-untyped-call]
    source = folder.model()
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    kind: Any = AutoModelForImageTextToText if hasattr(config, "vision_config") else AutoModelForCausalLM
    model, loaded = kind.from_pretrained(
        source,
        dtype=torch.float32 if device == "cpu" else "auto",
        device_map=device,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if loaded["missing_keys"]:
        raise ValueError(f"its weights lack {min(loaded['missing_keys'])}")
    if folder.base:
        adapted: Any = PeftModel.from_pretrained(model, folder.path, torch_device=device)
        if absent := get_peft_model_state_dict(adapted, save_embedding_layers=False).keys() - _names(folder):
            raise ValueError(f"its weights lack {min(absent)}")
        model = adapted.merge_and_unload() if device == "cpu" else adapted.get_base_model()
    return model.eval()


def _names(folder: Folder) -> list[str]:
    """PEFT only warns of a tensor that the file lacks, and goes on with an untrained one."""
    with safe_open(folder.path / ADAPTER_WEIGHTS, "pt") as file:
        return list(file.keys())
