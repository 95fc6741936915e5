"""A trained policy that vLLM runs: an adapter that it loads on request, or full weights that it was started with."""

import hashlib
from pathlib import Path

from analysis.episode import Episode
from analysis.policies.base import PolicyError
from analysis.policies.endpoint import Listed, NotFoundError, RefusedError
from analysis.policies.folder import ADAPTER_CONFIG, ADAPTER_WEIGHTS, Folder
from analysis.policies.repair import repaired
from analysis.policies.served import ServedModel
from analysis.questions.intents import warm_up


class ServedFolder:
    """The server must see the folder under the same path."""

    def __init__(self, folder: Folder, url: str, api_key: str | None = None) -> None:
        self._folder = folder
        self._adapter = _adapter_name(folder.path) if folder.base else None
        self._served = ServedModel(url, self._adapter, api_key, sees=folder.pictures, brief=folder.brief)
        self._endpoint = self._served.endpoint
        self.name = f"{folder.name} at {self._endpoint.address}"
        self._loaded = False

    def warm_up(self) -> None:
        warm_up()
        self.load()

    def write(self, episode: Episode) -> str:
        if not self._loaded:
            self.load()
        try:
            turn = self._served.write(episode)
        except NotFoundError:  # the server has restarted, or the adapter was unloaded while this run was under way
            self.load()
            turn = self._served.write(episode)
        return repaired(turn, episode)

    def load(self) -> None:
        """Make sure that the server runs this very policy."""
        listed = self._endpoint.models()
        self._check(listed[0])
        if self._adapter and not any(model.id == self._adapter for model in listed):
            self._load_adapter()
        self._loaded = True

    def unload(self) -> None:
        """Free the server's memory. A run that still needs the adapter loads it again."""
        if any(model.id == self._adapter for model in self._endpoint.models()):
            self._endpoint.send("POST", "unload_lora_adapter", {"lora_name": self._adapter})

    def _check(self, model: Listed) -> None:
        wanted = self._folder.base.name if self._folder.base else str(self._folder.path)
        if wanted not in (model.id, (model.root or "").rstrip("/")):
            raise PolicyError(
                f"the model server at {self._endpoint.address} runs {model.root or model.id}, and this policy needs "
                f"{wanted}; start it with that model, or with --served-model-name {wanted} for a copy of it"
            )

    def _load_adapter(self) -> None:
        body = {"lora_name": self._adapter, "lora_path": str(self._folder.path)}
        try:
            self._endpoint.send("POST", "load_lora_adapter", body)
        except NotFoundError as error:
            raise PolicyError(
                f"{error}. Start vLLM with --enable-lora and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True, "
                f"where it can read {self._folder.path}"
            ) from None
        except RefusedError:
            if not any(model.id == self._adapter for model in self._endpoint.models()):  # another run may have won
                raise


def _adapter_name(path: Path) -> str:
    """By content, so that a name on the server never comes to mean other weights."""
    digest = hashlib.sha256((path / ADAPTER_CONFIG).read_bytes())
    with (path / ADAPTER_WEIGHTS).open("rb") as file:
        digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"vto-{digest.hexdigest()[:16]}"
