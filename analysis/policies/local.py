"""A language model that runs in this process."""

from typing import TYPE_CHECKING

from analysis.episode import Episode
from analysis.policies.folder import Folder
from analysis.questions.intents import warm_up
from tool_runtime.models.lazy import Lazy

if TYPE_CHECKING:
    from analysis.policies.writer import Writer


class LocalModel:
    """Its weights load on first use, and stay for as long as anything refers to it."""

    def __init__(self, folder: Folder) -> None:
        self.name = folder.name
        self._writer = Lazy(lambda: _load(folder))

    def warm_up(self) -> None:
        warm_up()
        self._writer()

    def write(self, episode: Episode) -> str:
        return self._writer().write(episode)


def _load(folder: Folder) -> "Writer":
    from analysis.policies.weights import load_writer

    return load_writer(folder)
