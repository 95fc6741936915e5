"""A model's files can run no code. Each trap here, if it were sprung, would make one empty file."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
import torch

from analysis.policies.base import PolicyError
from analysis.policies.chat import Chat
from analysis.policies.folder import Folder
from analysis.policies.weights import load_writer
from tests.analysis.tiny_policies import tiny_adapter, tiny_llama
from tool_runtime.cache import load_arrays
from tool_runtime.errors import InputError, ModelError
from tool_runtime.models.networks.yolo import Yolo
from tool_runtime.models.roles import PUBLISHED, ROLES, YOLO, Choice
from tool_runtime.models.sources import Pin, fetch
from training.trainers.weights import Weights

UNSAFE = r"pickle\.load|allow_pickle=True|torch\.(jit\.)?load\(|joblib|weights_only=False|trust_remote_code=True"


@dataclass
class Trap:
    mark: Path

    def __reduce__(self) -> tuple[object, ...]:
        return Path.touch, (self.mark,)


@pytest.fixture
def trap(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Trap:
    monkeypatch.setattr("builtins.input", lambda *_: "y")  # transformers offers to run a folder's code
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.setenv("VTO_DEVICE", "torch-cpu")
    return Trap(tmp_path / "sprung")


def refused_by_server_and_trainer(folder: Path, trap: Trap) -> None:
    with pytest.raises((PolicyError, InputError)):
        load_writer(Folder.read(folder))
    with pytest.raises(Exception):  # noqa: B017  (the errors of torch, transformers and PEFT share no base)
        Weights.of_policy(folder).load(torch.float32)
    assert not trap.mark.exists()


def with_own_code(folder: Path, file: str, changes: dict[str, object], trap: Trap) -> None:
    (folder / "own.py").write_text(f"open({str(trap.mark)!r}, 'w').close()\n")
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))


def test_trap_works_on_a_loader_that_trusts_it(trap: Trap, tmp_path: Path) -> None:
    torch.save(trap, tmp_path / "trap.pt")
    torch.load(tmp_path / "trap.pt", weights_only=False)
    assert trap.mark.exists()


def test_yolo_file_runs_no_code(trap: Trap, tmp_path: Path) -> None:
    torch.save({"model": trap}, tmp_path / "yolo.pt")
    with pytest.raises(TypeError, match="outside the supported"):
        Yolo(tmp_path / "yolo.pt")
    assert not trap.mark.exists()


def test_default_that_is_a_pickle_is_taken_only_with_its_published_hash(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert {each.name for role in ROLES.values() for each in role.choices if each.name.endswith(".pt")} == {*PUBLISHED}
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    pin = Pin(YOLO, "cached")
    pin.path.parent.mkdir(parents=True)
    pin.path.write_bytes(b"other weights")
    with pytest.raises(ModelError, match="not the published file"):
        fetch(Choice(YOLO, "cached"), ROLES["detector"])
    monkeypatch.setitem(PUBLISHED, YOLO, sha256(b"other weights").hexdigest())
    assert fetch(Choice(YOLO, "cached"), ROLES["detector"]) == pin


def test_pickle_that_a_safetensors_index_points_at_runs_no_code(trap: Trap, tmp_path: Path) -> None:
    folder = tiny_llama(tmp_path / "model", small=True)
    (folder / "model.safetensors").rename(folder / "model-unused.safetensors")
    torch.save({"lm_head.weight": trap}, folder / "shard.bin")
    index = {"metadata": {}, "weight_map": {"lm_head.weight": "shard.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    refused_by_server_and_trainer(folder, trap)


def test_pickled_adapter_is_not_opened(trap: Trap, tmp_path: Path) -> None:
    folder = tiny_adapter(tmp_path / "adapter", tiny_llama(tmp_path / "model", small=True))
    (folder / "adapter_model.safetensors").unlink()
    torch.save(trap, folder / "adapter_model.bin")
    refused_by_server_and_trainer(folder, trap)


def test_models_own_code_is_not_run(trap: Trap, tmp_path: Path) -> None:
    folder = tiny_llama(tmp_path / "model", small=True)
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    with_own_code(folder, "config.json", {"model_type": "own", "auto_map": classes}, trap)
    refused_by_server_and_trainer(folder, trap)


def test_tokenizers_own_code_is_not_run(trap: Trap, tmp_path: Path) -> None:
    folder = tiny_llama(tmp_path / "model", small=True)
    (folder / "config.json").unlink()
    changes = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": [None, "own.Own"]}}
    with_own_code(folder, "tokenizer_config.json", dict(changes), trap)
    with pytest.raises(ValueError, match="custom code"):
        Chat.load(str(folder))
    assert not trap.mark.exists()


def test_cached_arrays_run_no_code(trap: Trap, tmp_path: Path) -> None:
    np.savez(tmp_path / "arrays.npz", trap=np.array([trap], object))
    with pytest.raises(ValueError, match="allow_pickle"):
        load_arrays(tmp_path / "arrays.npz")
    assert not trap.mark.exists()


def test_source_has_no_loader_that_trusts_its_file(pytestconfig: pytest.Config) -> None:
    packages = ("analysis", "tool_runtime", "training", "webapp")
    sources = [path for package in packages for path in (pytestconfig.rootpath / package).rglob("*.py")]
    assert sources
    assert not [path for path in sources if re.search(UNSAFE, path.read_text())]
