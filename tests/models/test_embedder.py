import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoProcessor

from tests.footage import fire_frame, people_frame
from tool_runtime.home import home
from tool_runtime.models import runtime
from tool_runtime.models.base import Picture
from tool_runtime.models.embedder import Embedder, embedder

TEXTS = ["a photo of a bus.", "a photo of a fire.", "a photo of a fight."]


def test_pictures_match_their_descriptions() -> None:
    cosines = embedder().embed_pictures([people_frame(), fire_frame()]) @ embedder().embed_texts(TEXTS).T
    assert cosines.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_each_back_end_agrees_with_transformers(device: str, street: Picture, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VTO_DEVICE", device)
    ours = Embedder(embedder().pin)
    processor = AutoProcessor.from_pretrained(ours.pin.name, revision=ours.pin.revision)
    inputs = processor(text=TEXTS, images=[street], padding="max_length", max_length=64, return_tensors="pt")
    with torch.no_grad():
        stock = AutoModel.from_pretrained(ours.pin.path)(**inputs)
    pictures, texts = ours.embed_pictures([street]), ours.embed_texts([text.upper() for text in TEXTS])
    assert (pictures * stock.image_embeds.numpy()).sum() > 0.995
    assert (texts * stock.text_embeds.numpy()).sum(axis=1).min() > 0.995
    assert np.allclose(ours.logit_scale * pictures @ texts.T + ours.logit_bias, stock.logits_per_image, atol=0.5)


def test_threads_each_get_their_own_pictures_vectors() -> None:
    pictures = [people_frame(), fire_frame(), people_frame()[:50, :200], fire_frame()[::-1]]
    with ThreadPoolExecutor(4) as threads:
        apart = list(threads.map(lambda picture: embedder().embed_pictures([picture])[0], pictures))
    assert np.allclose(apart, embedder().embed_pictures(pictures), atol=1e-4)


def test_a_repeated_text_loads_no_network(monkeypatch: pytest.MonkeyPatch) -> None:
    first = Embedder(embedder().pin).embed_texts(TEXTS)
    monkeypatch.delattr(runtime, "load")
    assert np.array_equal(Embedder(embedder().pin).embed_texts(TEXTS[::-1]), first[::-1])


def test_the_text_cache_may_be_deleted_at_any_time() -> None:
    embedder().embed_texts(["before the cache is deleted"])
    shutil.rmtree(home() / "cache")
    assert embedder().embed_texts(["a very long text " * 100, ""]).shape == (2, 768)


def test_nothing_in_gives_an_empty_matrix() -> None:
    assert embedder().embed_pictures([]).shape == embedder().embed_texts([]).shape == (0, 768)


def test_a_grey_array_is_refused() -> None:
    with pytest.raises(ValueError, match="height x width x 3"):
        embedder().embed_pictures([np.zeros((224, 224), np.uint8)])
