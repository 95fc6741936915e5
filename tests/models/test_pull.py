import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tool_runtime.errors import InputError, ModelError
from tool_runtime.models import converted, runtime
from tool_runtime.models.lock import lock_file, model_id, on_disk, pins, record
from tool_runtime.models.pull import missing, pull, use
from tool_runtime.models.roles import ROLES, Choice
from tool_runtime.models.sources import adopt

WATCHED_RUN = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("reached out:", arguments, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(watch)
from tool_runtime.models.embedder import embedder
from tool_runtime.models.pull import pull
from tool_runtime.models.warm import warm_up

pull(sys.argv[1:])
warm_up(sys.argv[1:])
embedder().embed_texts(["a text that is not cached"])
import openvino
print(*(name for name in ("torch", "transformers", "openvino_telemetry") if sys.modules.get(name)))
"""


def vto(*arguments: str, **settings: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", "from webapp.cli import main; main()", "models", *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A site's own sentence encoder."""
    monkeypatch.setattr(converted, "hub_cache", lambda: tmp_path / "hub")
    path = tmp_path / "mine"
    path.mkdir()
    shutil.copy(on_disk("sentences").path / "tokenizer.json", path)
    (path / "config.json").write_text('{"model_type": "bert", "hidden_size": 12}')
    (path / "model.safetensors").write_text("not weights")
    return path


@pytest.mark.parametrize(("device", "imported"), [("cpu", ""), ("torch-cpu", "torch transformers")])
def test_pulled_models_open_no_connection_and_import_only_their_runtime(device: str, imported: str) -> None:
    roles = ["embedder", "detector", "sentences"]
    pull(roles)
    command = [sys.executable, "-c", WATCHED_RUN, *roles]
    done = subprocess.run(command, env=os.environ | {"VTO_DEVICE": device}, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.strip()) == (0, imported), done.stderr


def test_pull_pins_the_measured_revision() -> None:
    assert "sentences" in missing()
    assert vto("pull", "sentences").returncode == 0
    assert "sentences" not in missing()
    assert "MiniLM-L12-v2@e8f8c211226b" in vto("list").stdout


def test_a_pin_outlasts_a_new_default(monkeypatch: pytest.MonkeyPatch) -> None:
    before = model_id("sentences")
    monkeypatch.setitem(ROLES, "sentences", replace(ROLES["sentences"], choices=(Choice("someone/newer"),)))
    pull(["sentences"])
    assert model_id("sentences") == before


@pytest.mark.usefixtures("with_detr")
def test_pull_says_so_when_it_takes_the_second_choice(tmp_path: Path) -> None:
    repository = on_disk("detector").path.parents[1]
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub" / repository.name).symlink_to(repository)
    lock_file().unlink()
    done = vto("pull", "detector", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"), VTO_DEVICE="torch-cpu")
    assert "yolo11s.pt cannot be downloaded" in done.stderr
    assert pins()["detector"].name == "facebook/detr-resnet-50"


def test_a_failed_download_says_how_to_mend_it(tmp_path: Path) -> None:
    done = vto("pull", "sentences", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert done.returncode == 1
    assert "vto models use sentences FOLDER" in done.stderr
    assert not pins()


def test_a_folder_can_fill_a_role(folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    from transformers import BertConfig, BertModel

    from tool_runtime.models.sentences import sentence_encoder

    monkeypatch.setenv("VTO_DEVICE", "torch-cpu")
    config = BertConfig(vocab_size=250_002, hidden_size=12, num_hidden_layers=1, intermediate_size=8)
    BertModel(config).save_pretrained(folder)
    use("sentences", str(folder))
    assert model_id("sentences").startswith("mine@")
    assert sentence_encoder().encode(["fire"]).shape == (1, 12)


def test_a_model_that_does_not_run_leaves_the_role_as_it_was(folder: Path) -> None:
    before = pins()
    with pytest.raises(ModelError, match="cannot be converted"):
        use("sentences", str(folder))
    assert pins() == before


def test_a_folder_that_changes_is_refused_but_one_that_is_touched_is_not(folder: Path) -> None:
    record("sentences", adopt(folder, ROLES["sentences"]), replace=True)
    os.utime(folder / "model.safetensors", (0, 0))
    assert "sentences" not in missing()
    (folder / "model.safetensors").write_text("other weights")
    with pytest.raises(ModelError, match="has changed"):
        on_disk("sentences")


def test_a_model_of_the_wrong_kind_is_refused() -> None:
    with pytest.raises(ModelError, match="is a siglip model"):
        use("sentences", str(on_disk("embedder").path))


@pytest.mark.parametrize(("role", "model"), [("sentences", "./absent"), ("juggler", "someone/model")])
def test_an_unknown_role_or_folder_is_bad_input(role: str, model: str) -> None:
    with pytest.raises(InputError):
        use(role, model)


def test_a_damaged_lock_file_is_not_silently_replaced() -> None:
    lock_file().write_text("{")
    with pytest.raises(ModelError, match="damaged"):
        pull(["sentences"])


def test_an_unknown_device_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VTO_DEVICE", "gpu")
    with pytest.raises(ModelError, match="VTO_DEVICE"):
        runtime.device()
