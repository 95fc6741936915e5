from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from tool_runtime.models.quick_tokenizer import tokenize
from tool_runtime.models.sentences import SentenceEncoder, sentence_encoder

TEXTS = ["Is there a fire?", "How many people are in the hall at noon?", "Is there a gun?", "有人摔倒了吗"]


def test_a_chinese_question_lies_nearest_its_english_meaning() -> None:
    cosines = sentence_encoder().encode(["大厅里有多少人", "有火灾吗"]) @ sentence_encoder().encode(TEXTS).T
    assert cosines.argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_each_back_end_agrees_with_transformers(device: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VTO_DEVICE", device)
    pin = sentence_encoder().pin
    inputs = AutoTokenizer.from_pretrained(pin.name, revision=pin.revision)(TEXTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        tokens = AutoModel.from_pretrained(pin.path)(**inputs).last_hidden_state
    stock = torch.nn.functional.normalize((tokens * inputs["attention_mask"][..., None]).sum(1)).numpy()
    assert np.allclose((SentenceEncoder(pin).encode(TEXTS) * stock).sum(axis=1), 1, atol=0.002)


@cache
def whole_tokenizer(folder: Path) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return tokenizer


@given(st.text())
@example("Ist hier Ｆｅｕｅｒ? 有火灾吗 🔥 هل هناك حريق 0012 1e5")
@example("a<mask>b</s>fire <unk>\x00 x")
@example("counterrevolutionaries " * 200)
def test_the_quick_tokenizer_gives_the_whole_vocabularys_tokens(text: str) -> None:
    pin = sentence_encoder().pin
    assert tokenize(pin, [text]) == [whole_tokenizer(pin.path).encode(text).ids]
