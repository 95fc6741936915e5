"""The local policy, on the real runtimes with tiny random models."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from analysis.episode import Episode
from analysis.policies import on_openvino
from analysis.policies.base import PolicyError
from analysis.policies.card import Card
from analysis.policies.chat import Chat
from analysis.policies.constraint import Constraint
from analysis.policies.decoding import Context, Logits, decode
from analysis.policies.folder import Folder
from analysis.policies.guesses import Guesses
from analysis.policies.load import MOST_RESIDENT, load_policy
from analysis.policies.on_torch import TorchModel
from analysis.policies.weights import load_chat, load_model
from analysis.records import Decision
from analysis.turns import parse
from tests.analysis.tiny_policies import tiny_adapter, tiny_llama, tiny_qwen3_vl
from tests.analysis.world import asking, call, looks_of
from tool_runtime.errors import InputError
from tool_runtime.media.source import library_of
from tool_runtime.results import PictureRef, ToolResult
from tool_runtime.tools.registry import tools

EPISODE = Episode("Is there a fire?", asking("detect_fire_smoke"), looks_of("yard.mp4", "man.jpg"), tools())
NOTHING = ToolResult(tool="detect_fall", status="not_found", summary="No fall found.")
LATER = EPISODE.after(Decision(thought="Why not.", tool="detect_fall", input={"media": "yard.mp4"}), NOTHING)


@pytest.fixture(scope="module", autouse=True)
def one_thread() -> Iterator[None]:
    """On a busy machine, torch's threads spend far longer waiting for each other than such models take."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def base(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tiny_llama(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def adapter(tmp_path_factory: pytest.TempPathFactory, base: Path) -> Path:
    return tiny_adapter(tmp_path_factory.mktemp("adapter"), base)


@pytest.fixture(scope="module")
def chat(adapter: Path) -> Chat:
    return load_chat(Folder.read(adapter))


@pytest.fixture(scope="module")
def constraint(chat: Chat) -> Constraint:
    return Constraint(chat.tokenizer)


class Reciting:
    """Stands for a model that wants to write one turn, and counts what it is made to read."""

    def __init__(self, chat: Chat) -> None:
        self.chat, self.wanted, self.passes = chat, [], []

    def will_write(self, episode: Episode, turn: str) -> None:
        self.wanted = self.chat.prompt(episode).ids + self.chat.tokenizer.encode(turn) + [self.chat.end_id] * 99
        self.passes.clear()

    def read(self, tokens: list[int], start: int, rows: int, images: Sequence[Any]) -> Logits:
        self.passes.append(start)
        logits, end = np.zeros((rows, len(self.chat.tokenizer)), np.float32), start + len(tokens)
        logits[range(rows), self.wanted[end - rows + 1 : end + 1]] = 1
        return logits


def stock_turn(model: Any, chat: Chat, constraint: Constraint, episode: Episode, **inputs: Any) -> str:
    prompt = torch.tensor([chat.prompt(episode).ids])
    written = model.generate(
        input_ids=prompt,
        logits_processor=[constraint.processor([episode])],
        do_sample=False,
        max_new_tokens=1000,
        eos_token_id=chat.end_id,
        **inputs,
    )
    return chat.text(written[0, prompt.shape[1] :])


@pytest.mark.parametrize("runtime", ["openvino", "torch"])
def test_guessing_and_the_cache_leave_turns_as_generate_writes_them(
    adapter: Path, chat: Chat, constraint: Constraint, runtime: str
) -> None:
    model = load_model(Folder.read(adapter), "cpu")
    model.lm_head.weight.data[chat.tokenizer.encode(" No")] = 0
    network = on_openvino.OpenVinoLlama(model) if runtime == "openvino" else TorchModel(model, chat.processor)
    context, guesses, calls = Context(network.memory()), Guesses(), 0
    for episode in (EPISODE, LATER, replace(EPISODE, question="Why? " * 300)):
        turn = decode(context, chat.prompt(episode), constraint.turn(episode), guesses)
        assert stock_turn(model, chat, constraint, episode).startswith(turn.text)
        calls += turn.over
    assert calls


def test_openvino_scores_as_torch_does_after_forgetting_some_tokens(adapter: Path, chat: Chat) -> None:
    model, tokens = load_model(Folder.read(adapter), "cpu"), chat.prompt(LATER).ids
    context = Context(on_openvino.OpenVinoLlama(model).memory())
    context.logits([*tokens[:-20], 7, 8, 9], 1)
    wanted = model(torch.tensor([tokens])).logits[0, -5:].detach().numpy()
    assert np.abs(context.logits(tokens, 5) - wanted).max() < 1e-3


def test_an_adapter_changes_its_base(base: Path, adapter: Path) -> None:
    plain, adapted = (load_model(Folder.read(folder), "cpu") for folder in (base, adapter))
    assert not torch.allclose(*(model.model.layers[0].mlp.up_proj.weight for model in (plain, adapted)))


def test_a_later_step_reads_only_what_is_new_and_a_familiar_turn_takes_few_passes(
    chat: Chat, constraint: Constraint
) -> None:
    model, guesses, turn = Reciting(chat), Guesses(), call("detect_fall")
    context = Context(model)
    for episode in (EPISODE, LATER):
        model.will_write(episode, turn)
        assert decode(context, chat.prompt(episode), constraint.turn(episode), guesses).text == turn
    assert model.passes[0] >= len(chat.prompt(EPISODE).ids) + len(chat.tokenizer.encode(turn)) - 1
    assert len(model.passes) <= 3


def test_the_words_of_a_final_answer_are_never_written(chat: Chat, constraint: Constraint) -> None:
    model = Reciting(chat)
    model.will_write(EPISODE, "Thought: Do I need to use a tool? No.\nFinal Answer: All is well.")
    assert decode(Context(model), chat.prompt(EPISODE), constraint.turn(EPISODE), Guesses()).answers
    assert len(model.passes) == 1


def test_threads_that_share_a_policy_get_the_turns_that_each_would_alone(adapter: Path) -> None:
    policy = load_policy(str(adapter))
    episodes = [replace(EPISODE, looks=looks_of(f"camera {number}.mp4")) for number in range(8)]
    with ThreadPoolExecutor(4) as threads:
        calls = [parse(turn) for turn in threads.map(policy.write, episodes)]
    assert any(calls)
    for episode, made in zip(episodes, calls, strict=True):
        assert not made or set(tools()[made.tool].arguments.model_validate(made.input).media_names) == {*episode.looks}


def test_a_vision_model_sees_the_pictures_as_in_generate(tmp_path: Path) -> None:
    folder = Folder.read(tiny_qwen3_vl(tmp_path / "seer"))
    model, chat = load_model(folder, "cpu"), load_chat(folder)
    context, constraint = Context(TorchModel(model, chat.processor).memory()), Constraint(chat.tokenizer)
    model.lm_head.weight.data[chat.tokenizer.encode(" No")] = 0
    shown = NOTHING.model_copy(update={"pictures": [PictureRef(media="man.jpg", times_s=[0], caption="Zoom")]})
    zoomed, scores = EPISODE.after(Decision(thought="Closer.", tool="zoom", input={"media": "man.jpg"}), shown), []
    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        Image.new("RGB", (128, 96), colour).save(tmp_path / colour / "man.jpg")
        episode = replace(zoomed, library=library_of([tmp_path / colour / "man.jpg"]))
        prompt = chat.prompt(episode)
        scores.append(context.logits(prompt.ids, 1, prompt.images))
    assert not np.allclose(*scores, atol=1e-3)

    pixels = chat.processor.image_processor(prompt.images, return_tensors="pt")
    kinds = torch.tensor(chat.processor.create_mm_token_type_ids([prompt.ids]))
    turn = decode(context, prompt, constraint.turn(episode), Guesses())
    assert turn.over
    assert turn.text == stock_turn(model, chat, constraint, episode, mm_token_type_ids=kinds, **pixels)
    blind = chat.prompt(LATER).ids
    assert np.allclose(context.logits(blind, 1), model(torch.tensor([blind])).logits[0, -1:].detach(), atol=1e-3)


def test_a_case_too_large_for_the_context_is_refused_but_a_run_under_way_reports(adapter: Path) -> None:
    policy, looks = load_policy(str(adapter)), looks_of(*(f"camera {number}.mp4" for number in range(400)))
    with pytest.raises(PolicyError, match=r"takes [\d,]+ tokens, and this policy can read 3,840; ask about fewer"):
        policy.write(replace(EPISODE, looks=looks))
    assert parse(policy.write(replace(LATER, looks=looks))) is None


def test_a_few_policies_stay_resident_and_changed_files_make_a_new_one(adapter: Path, tmp_path: Path) -> None:
    folders = [shutil.copytree(adapter, tmp_path / str(number)) for number in range(MOST_RESIDENT + 1)]
    first = load_policy(str(folders[0]))
    assert load_policy(f"{folders[0]}/") is first
    *_, last = (load_policy(str(folder)) for folder in folders[1:])
    assert load_policy(str(folders[0])) is not first
    Card.read(adapter).model_copy(update={"name": "retrained"}).write(folders[-1])
    assert (last.name, load_policy(str(folders[-1])).name) == (adapter.name, "retrained")


def test_choosing_a_policy_imports_no_runtime(adapter: Path) -> None:
    code = f"""from analysis.policies.load import load_policy; import sys; load_policy({str(adapter)!r})
print(*sys.modules.keys() & {{"torch", "transformers", "openvino", "peft"}})"""
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_pickled_weights_are_refused(adapter: Path, tmp_path: Path) -> None:
    folder = shutil.copytree(adapter, tmp_path / "pickled")
    (folder / "adapter_model.safetensors").rename(folder / "adapter_model.bin")
    with pytest.raises(InputError, match="no safetensors"):
        load_policy(str(folder))


@pytest.mark.parametrize(("damage", "cause"), [("cut", "cannot be loaded"), ("nan", "diverged"), ("part", "lack")])
def test_damaged_weights_are_named_as_the_cause(adapter: Path, tmp_path: Path, damage: str, cause: str) -> None:
    file = shutil.copytree(adapter, tmp_path / damage) / "adapter_model.safetensors"
    tensors = {name: tensor * torch.nan if damage == "nan" else tensor for name, tensor in load_file(file).items()}
    save_file(dict(list(tensors.items())[damage == "part" :]), file)
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(PolicyError, match=cause):
        load_policy(str(file.parent)).write(EPISODE)
