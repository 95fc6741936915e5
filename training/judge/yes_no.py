"""How much likelier a FLAN-T5 model is to answer yes than no."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tool_runtime.errors import InputError, ModelError
from tool_runtime.models import runtime
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.roles import WEIGHTS, Choice, Role
from tool_runtime.models.sources import adopt, fetch

DEFAULT = "google/flan-t5-base"
REVISIONS = {
    DEFAULT: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
}
NEEDS = Role("", (), (*WEIGHTS, "tokenizer.json", "tokenizer_config.json"), ("t5",))
BATCH = 64
MOST_REMEMBERED = 100_000


class YesNo:
    def __init__(self, name: str) -> None:
        if Path(name).is_dir():
            self._pin = adopt(Path(name), NEEDS)
        elif name.count("/") == 1 and not name.startswith(("/", ".", "~")):
            self._pin = fetch(Choice(name, REVISIONS.get(name, "main")), NEEDS)
        else:
            raise InputError("unknown judge: give local, a FLAN-T5 model's hub name or folder, or a server's URL")
        self.name = self._pin.id
        self._loaded = Lazy(self._load)
        self._known: dict[str, float] = {}

    def log_odds(self, prompts: Sequence[str]) -> dict[str, float]:
        if len(self._known) > MOST_REMEMBERED:
            self._known.clear()
        fresh = sorted(set(prompts) - self._known.keys(), key=lambda prompt: (len(prompt), prompt))
        for start in range(0, len(fresh), BATCH):
            batch = fresh[start : start + BATCH]
            self._known |= zip(batch, self._ask(batch), strict=True)
        return {prompt: self._known[prompt] for prompt in prompts}

    def _ask(self, prompts: list[str]) -> list[float]:
        import torch

        tokenizer, model = self._loaded()
        yes, no = (tokenizer.encode(word)[0] for word in ("yes", "no"))
        inputs = tokenizer(prompts, padding=True, return_tensors="pt").to(model.device)
        first = torch.full((len(prompts), 1), model.config.decoder_start_token_id, device=model.device)
        with torch.inference_mode():
            logits = model(**inputs, decoder_input_ids=first, use_cache=False).logits[:, 0].float()
        return list((logits[:, yes] - logits[:, no]).tolist())

    def _load(self) -> tuple[Any, Any]:
        import torch
        from transformers import AutoTokenizer, T5ForConditionalGeneration

        device = runtime.torch_device()
        dtype = torch.float32
        if device == "cpu":
            from tool_runtime.models.on_openvino import precision

            dtype = torch.bfloat16 if precision() == "bf16" else dtype
        try:
            model: Any = T5ForConditionalGeneration.from_pretrained(self._pin.path, dtype=dtype, use_safetensors=True)
            return AutoTokenizer.from_pretrained(self._pin.path, trust_remote_code=False), model.to(device)
        except Exception as error:  # the errors of transformers and safetensors share no base
            raise ModelError(f"The judge {self._pin.name} cannot be loaded ({error}). Check its files.") from error
