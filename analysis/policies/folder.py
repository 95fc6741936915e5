"""Where a policy's weights are. Reading a folder is cheap, and imports no runtime."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from analysis.policies.card import FILE, Card
from tool_runtime.errors import InputError
from tool_runtime.models.roles import WEIGHTS, Choice, Role
from tool_runtime.models.sources import fetch

ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
BASE = Role("", (), (*WEIGHTS, "tokenizer.json", "tokenizer_config.json", "*.j[is]*"), ())
"""The last pattern takes whatever .json and .jinja files a model keeps its template and its processor in."""
MOST_HASHED_BYTES = 512 * 2**20
Config = TypeVar("Config", bound=BaseModel)


class _Adapter(BaseModel):
    base_model_name_or_path: str | None = None
    revision: str | None = None


class _Model(BaseModel):
    vision_config: JsonValue = None


@dataclass(frozen=True)
class Folder:
    """Equal to another only while the files are the same."""

    path: Path
    stamp: str
    name: str
    brief: bool
    pictures: bool
    base: Choice | None
    """The model that the adapter fits. Full weights have none."""

    @classmethod
    def read(cls, path: Path) -> Self:
        path = path.resolve()
        try:
            card, base = Card.read(path), None
            if (path / ADAPTER_CONFIG).exists():
                base = _base_of(path, card)
            elif not (path / "config.json").exists():
                raise InputError(f"{path} is not a policy: it has neither {ADAPTER_CONFIG} nor config.json")
            elif not (path / FILE).exists():
                card.pictures = _parsed(path / "config.json", _Model).vision_config is not None
            if not any(path.glob(ADAPTER_WEIGHTS if base else "model*.safetensors")):
                raise InputError(f"{path} has no safetensors weights. Other formats can run code, and are never loaded")
            files = [(file.name, _version_of(file)) for file in sorted(path.iterdir())]
        except OSError as error:
            raise InputError(f"{error.filename}: it cannot be read: {error.strerror}") from error
        return cls(path, hashlib.sha256(repr(files).encode()).hexdigest(), card.name, card.brief, card.pictures, base)

    def model(self) -> Path:
        """The folder of the full weights, downloaded if the cache lacks them."""
        if self.base is None:
            return self.path
        return Path(self.base.name) if Path(self.base.name).is_absolute() else fetch(self.base, BASE).path


def _version_of(file: Path) -> object:
    """By content, which outlasts a restore or a copy to another machine, unless reading it would hold up a page."""
    stat = file.stat()
    if file.is_file() and stat.st_size <= MOST_HASHED_BYTES:
        return _hash_of(file, stat.st_ino, stat.st_size, stat.st_ctime_ns)
    return (stat.st_size, stat.st_mtime_ns) if file.is_file() else None


@lru_cache(maxsize=1024)
def _hash_of(file: Path, *_version: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _base_of(path: Path, card: Card) -> Choice:
    adapter = _parsed(path / ADAPTER_CONFIG, _Adapter)
    name = card.base or adapter.base_model_name_or_path
    if not name:
        raise InputError(f"{path}: neither {FILE} nor {ADAPTER_CONFIG} names the model that this adapter fits")
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise InputError(f"{path}: the model that this adapter fits is no longer in {name}")
    return Choice(
        str(Path(name).resolve()) if Path(name).is_dir() else name, card.revision or adapter.revision or "main"
    )


def _parsed(path: Path, kind: type[Config]) -> Config:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path}: {error.errors()[0]['msg']}") from error
