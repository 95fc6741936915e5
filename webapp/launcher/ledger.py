"""The children that are running, kept on disk so that the next start can stop those of a launcher that was killed."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from webapp.launcher.processes import ProcessRecord, stop_together

Stages = list[list[ProcessRecord]]
"""In the order of starting. Those in one stage do not depend on each other."""

_STAGES = TypeAdapter(Stages)


class Ledger:
    def __init__(self, home: Path) -> None:
        self._path = home / "run" / "children.json"

    def read(self) -> Stages:
        try:
            return _STAGES.validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return []

    def write(self, stages: Stages) -> None:
        self._path.parent.mkdir(exist_ok=True)
        draft = self._path.with_suffix(".new")
        draft.write_bytes(_STAGES.dump_json(stages))
        draft.replace(self._path)

    def running(self) -> list[str]:
        return [record.name for stage in self.read() for record in stage if record.find()]

    def stop(self, stages: Stages) -> None:
        """Stop the last stage first, and close the ledger."""
        for stage in reversed(stages):
            stop_together(stage)
        self._path.unlink(missing_ok=True)
