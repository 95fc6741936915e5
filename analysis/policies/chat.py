"""An episode as a model's tokens. Serving, SFT and rollouts all come here, so they see the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from PIL.Image import Image
from transformers import AutoProcessor, AutoTokenizer
from transformers.image_utils import load_image

from analysis.episode import Episode
from analysis.policies.pictures import messages_with_pictures
from analysis.prompts import messages
from analysis.turns import render_answer


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    own: list[bool]
    """Which of them the policy wrote, each turn's end marker included."""
    images: list[Image]

    def __add__(self, more: "Tokens") -> "Tokens":
        return Tokens(self.ids + more.ids, self.own + more.own, self.images + more.images)


class Chat:
    def __init__(self, processor: Any, brief: bool = False, pictures: bool = False) -> None:
        """`processor` is a tokenizer, or a vision model's processor."""
        self.processor, self.brief, self.pictures = processor, brief, pictures
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self.end_id: int = self.tokenizer.eos_token_id
        hello = [{"role": "user", "content": "?"}]
        self._opening = self._ids(hello, [], True)[len(self._ids(hello, [], False)) :]

    @classmethod
    def load(cls, source: str, revision: str | None = None, brief: bool = False, pictures: bool = False) -> Self:
        loader: Any = AutoProcessor if pictures else AutoTokenizer
        return cls(loader.from_pretrained(source, revision=revision, trust_remote_code=False), brief, pictures)

    def prompt(self, episode: Episode) -> Tokens:
        """Up to where the policy's next turn begins."""
        return self._tokens(self._messages(episode), True)

    def observation(self, episode: Episode) -> Tokens:
        """The end of `prompt`: what follows the policy's latest turn."""
        chat = self._messages(episode)
        whole = self._tokens(chat, True)
        length = whole.own[::-1].index(True)
        earlier_images = len(whole.images) - len(_image_urls(chat[-1:]))
        return Tokens(whole.ids[-length:], [False] * length, whole.images[earlier_images:])

    def transcript(self, episode: Episode, answer: str) -> Tokens:
        """A finished episode."""
        return self._tokens([*self._messages(episode), {"role": "assistant", "content": render_answer(answer)}], False)

    def text(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _messages(self, episode: Episode) -> list[Any]:
        return list((messages_with_pictures if self.pictures else messages)(episode, self.brief))

    def _tokens(self, chat: list[Any], to_continue: bool) -> Tokens:
        images = [load_image(url) for url in _image_urls(chat)]
        ids = self._ids(chat, images, to_continue)
        return Tokens(ids, self._own(ids), images)

    def _ids(self, chat: list[Any], images: list[Image], to_continue: bool) -> list[int]:
        text = self.processor.apply_chat_template(chat, tokenize=False, add_generation_prompt=to_continue)
        if images:
            return list(self.processor(text=[text], images=images, add_special_tokens=False)["input_ids"][0])
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def _own(self, ids: list[int]) -> list[bool]:
        """Sound because no question, name or observation can hold one of the template's markers."""
        own, writing, width = [], False, len(self._opening)
        for index, token in enumerate(ids):
            writing = writing or ids[index - width : index] == self._opening
            own.append(writing)
            writing = writing and token != self.end_id
        return own


def _image_urls(chat: list[Any]) -> list[str]:
    parts = (part for message in chat if isinstance(message["content"], list) for part in message["content"])
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
