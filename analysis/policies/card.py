"""What a policy's folder says of itself, beside its PEFT adapter or its full weights."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue, ValidationError

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError
from tool_runtime.validation import first_fault

FILE = "policy.json"
SHIPPED = Path(__file__).with_name("shipped")


class Card(BaseModel):
    name: str
    base: str | None = None
    """The hub name or folder of the model that the adapter fits. Full weights have none."""
    revision: str | None = None
    brief: bool = False
    """Whether it was tuned on the short prompt."""
    pictures: bool = False
    training: dict[str, JsonValue] = {}
    """Its data, recipe and judge."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Any other chat model's folder is an untuned policy."""
        if not (folder / FILE).exists():
            return cls(name=folder.resolve().name)
        try:
            return cls.model_validate_json((folder / FILE).read_bytes())
        except ValidationError as error:
            raise InputError(f"{folder / FILE}: {first_fault(error)}") from error

    def write(self, folder: Path) -> None:
        with replacing(folder / FILE) as scratch:
            scratch.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
