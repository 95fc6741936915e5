"""Load a policy's weights to train them, and write them out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from huggingface_hub import hf_hub_download
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

from analysis.policies.chat import Chat
from analysis.policies.folder import ADAPTER_WEIGHTS, Folder
from tool_runtime.errors import InputError
from training.recipe import Model

LAYERS = r"(?!.*visual).*\.(q|k|v|o|gate|up|down)_proj"
"""Every linear layer of the language model. A vision tower stays as it is."""


def has_bf16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


@dataclass(frozen=True)
class Weights:
    base: str
    """A hub name or a folder."""
    revision: str | None
    adapter: Path | None
    brief: bool
    pictures: bool

    @classmethod
    def untrained(cls, model: Model) -> Self:
        return cls(*_pinned(model.base, model.revision), None, model.brief, model.pictures)

    @classmethod
    def of_policy(cls, path: Path) -> Self:
        """It takes whatever serving takes."""
        folder = Folder.read(path)
        if folder.base is None:
            return cls(str(folder.path), None, None, folder.brief, folder.pictures)
        return cls(*_pinned(folder.base.name, folder.base.revision), folder.path, folder.brief, folder.pictures)

    def chat(self) -> Chat:
        try:
            return Chat.load(self.base, self.revision, self.brief, self.pictures)
        except (OSError, ValueError) as error:
            raise _unloadable(self.base, error) from error

    def load(self, dtype: torch.dtype) -> Any:
        loader: Any = AutoModelForImageTextToText if self.pictures else AutoModelForCausalLM
        try:
            model = loader.from_pretrained(
                self.base, revision=self.revision, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            return PeftModel.from_pretrained(model, self.adapter, is_trainable=True) if self.adapter else model
        except (OSError, ValueError, SafetensorError) as error:
            raise _unloadable(self.adapter or self.base, error) from error

    def with_lora(self, settings: Model) -> Any:
        """The adapter goes on learning where there is one. Only it needs single precision."""
        model = self.load(torch.bfloat16 if has_bf16() else torch.float32)
        if self.adapter:
            return model
        lora = LoraConfig(
            task_type="CAUSAL_LM",
            r=settings.lora_rank,
            lora_alpha=settings.lora_alpha,
            lora_dropout=settings.lora_dropout,
            target_modules=LAYERS,
        )
        return get_peft_model(model, lora)


def _pinned(base: str, revision: str | None) -> tuple[str, str | None]:
    """A folder by its full path, or a hub name with the revision that it has now."""
    if Path(base, "config.json").is_file():
        return str(Path(base).resolve()), None
    try:
        return base, Path(hf_hub_download(base, "config.json", revision=revision)).parent.name
    except (OSError, ValueError) as error:
        raise _unloadable(base, error) from error


def _unloadable(model: str | Path, error: Exception) -> InputError:
    return InputError(f"the model {model} cannot be loaded: {' '.join(str(error).split())[:300]}")


def halve(folder: Path) -> None:
    """Store an adapter in float16. bfloat16 would round away most of what a short GRPO stage learnt."""
    tensors = {name: tensor.half() for name, tensor in load_file(folder / ADAPTER_WEIGHTS).items()}
    save_file(tensors, folder / ADAPTER_WEIGHTS, metadata={"format": "pt"})


@contextmanager
def merged(model: Any) -> Iterator[None]:
    """Fold the adapter in while sampling, to spare its layers. Subtracting it again would leave rounding errors."""
    weights: list[Any] = [layer.get_base_layer().weight for layer in model.modules() if isinstance(layer, LoraLayer)]
    originals = [weight.detach().clone() for weight in weights]
    model.merge_adapter()
    try:
        yield
    finally:
        model.unmerge_adapter()
        for weight, original in zip(weights, originals, strict=True):
            weight.data.copy_(original)
