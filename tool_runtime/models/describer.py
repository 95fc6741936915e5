"""Words about a picture: SmolVLM2, in torch. The picture goes in whole, as one tile, which keeps it quick."""

import json
import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from tool_runtime.errors import ModelError
from tool_runtime.models import runtime
from tool_runtime.models.base import Model, Picture, Resident, resized
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.sources import Pin

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MOST_TOKENS = 48
BEFORE_QUESTION = "<|im_start|>User:<fake_token_around_image><global-img>{picture}<fake_token_around_image>"
AFTER_QUESTION = "<end_of_utterance>\nAssistant:"
END = "<end_of_utterance>"


class Describer(Model):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        config = json.loads((pin.path / "config.json").read_bytes())
        vision = config["vision_config"]
        self._side_px: int = vision["image_size"]
        self._picture_tokens: int = (self._side_px // vision["patch_size"] // config["scale_factor"]) ** 2
        self._tokenizer = Lazy(self._load_tokenizer)
        self._network = Lazy(self._load_network)
        self._lock = threading.Lock()

    def answer(self, picture: Picture, question: str, most_tokens: int = MOST_TOKENS) -> str:
        """An answer that was cut off ends in an ellipsis."""
        import torch

        network, tokenizer = self._network(), self._tokenizer()
        square = resized(picture, self._side_px, self._side_px).transpose(2, 0, 1)
        pixels = torch.from_numpy(square / np.float32(127.5) - 1)[None, None].to(network.device, network.dtype)
        prompt = torch.tensor([self._prompt(question)], device=network.device)
        end = tokenizer.token_to_id(END)
        with self._lock, torch.inference_mode():
            written = network.generate(
                input_ids=prompt,
                attention_mask=torch.ones_like(prompt),
                pixel_values=pixels,
                max_new_tokens=most_tokens,
                do_sample=False,
                eos_token_id=end,
            )[0, prompt.shape[1] :].tolist()
        return str(tokenizer.decode(written)).strip() + ("" if written[-1] == end else "…")

    def warm_up(self) -> None:
        self.answer(np.zeros((8, 8, 3), np.uint8), "What is this?", most_tokens=1)

    def _prompt(self, question: str) -> list[int]:
        """The model's control tokens all start with "<", so a question without it is only ever text."""
        before = BEFORE_QUESTION.format(picture="<image>" * self._picture_tokens)
        text = before + question.replace("<", " ") + AFTER_QUESTION
        return list(self._tokenizer().encode(text, add_special_tokens=False).ids)

    def _load_tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer: Tokenizer = Tokenizer.from_file(str(self.pin.path / "tokenizer.json"))
        return tokenizer

    def _load_network(self) -> Any:
        import torch
        from transformers import AutoModelForImageTextToText

        device = runtime.torch_device()
        dtype = torch.float32 if device == "cpu" else torch.float16
        try:
            network: Any = AutoModelForImageTextToText.from_pretrained(
                self.pin.path, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            return network.to(device).eval()
        except Exception as error:
            raise ModelError(
                f"{self.pin.name} cannot be loaded ({error}). Check its files, or choose another with `vto models use`."
            ) from error


describer = Resident("describer", Describer)
