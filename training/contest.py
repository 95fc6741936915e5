"""Play two policies on the held-out questions and put them through the gate: python -m training.contest FILE.json

Each outcome is kept as it comes, so a contest that is cut off resumes, and an incumbent plays each question once.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from analysis.policies.base import Policy
from analysis.policies.load import load_policy, load_served
from analysis.policies.served import ServedModel
from tool_runtime.cache import replacing
from tool_runtime.code_digest import code_digest
from tool_runtime.errors import InputError, ModelError
from tool_runtime.tools.registry import tools
from training import gate, sandbox
from training.datasets import tasks_of
from training.datasets.lines import ITEM
from training.datasets.reading import lines_of
from training.policy_eval import Outcome, outcomes, summarise
from training.tasks import Task


class Entrant(BaseModel):
    spec: str | None
    """As `load_policy` takes it."""
    endpoint: dict[str, Any] | None = None
    """A `ServedModel`'s arguments, for a URL that the environment does not describe."""
    served_at: str | None = None
    """The vLLM server that runs this folder."""
    stamp: str = ""
    """Outcomes are reused for as long as it is the same."""

    def load(self) -> Policy:
        if self.spec and self.served_at:
            return load_served(self.spec, self.served_at)
        if self.spec and self.endpoint is not None:
            return ServedModel(self.spec, api_key=os.environ.get("VTO_POLICY_API_KEY"), **self.endpoint)
        return load_policy(self.spec)


class Contest(BaseModel):
    incumbent: Entrant
    candidate: Entrant
    questions: int
    """From the sandbox's test split."""
    sandbox_cache: Path
    dataset: Path | None = None
    dataset_cache: Path | None = None
    media: dict[str, Path] = {}
    output: Path

    def run(self) -> None:
        lines = lines_of(self.dataset, "test") if self.dataset else ()
        seen = {ITEM + line.id: line.wording_in_training for line in lines}
        total, done = 2 * (self.questions + len(seen)), 0
        both: list[list[Outcome]] = [[], []]
        for entrant, played in zip((self.candidate, self.incumbent), both, strict=True):
            for outcome in self._play(entrant):
                played.append(outcome)
                done += 1
                _write(self.output / "progress.json", {"done": done, "total": total})
        _write(self.output / "result.json", judged(both[1], both[0], seen))

    def _play(self, entrant: Entrant) -> Iterator[Outcome]:
        policy = entrant.load()
        # An upgrade may change the questions, the grading or the playbook.
        key = _digest(entrant.model_dump_json(), code_digest("analysis", "tool_runtime", "training"))
        yield from _kept(self.sandbox_cache / key, sandbox.tasks("test", self.questions), policy)
        if self.dataset and self.dataset_cache:
            settings = [tool.settings() for tool in tools().values() if tool.settings]
            path = self.dataset_cache / _digest(key, repr(settings), *sorted(self.media))
            for outcome in _kept(path, tasks_of(self.dataset, "test", self.media, paraphrases=False), policy):
                yield outcome.model_copy(update={"task": ITEM + outcome.task})


def judged(incumbent: list[Outcome], candidate: list[Outcome], seen: dict[str, bool]) -> dict[str, Any]:
    """The gate on all the questions, and on the frozen ones alone, which the sandbox's could otherwise drown."""
    parts = {
        "Sandbox, held-out phrasings": {outcome.task for outcome in candidate} - seen.keys(),
        "Frozen test set": set(seen),
        "Frozen test set, new wording only": {task for task, is_seen in seen.items() if not is_seen},
    }
    by_part = {
        name: gate.compare(*([each for each in side if each.task in tasks] for side in (incumbent, candidate)))
        for name, tasks in parts.items()
        if tasks
    }
    overall = gate.compare(incumbent, candidate)
    if (frozen := by_part.get("Frozen test set")) and frozen.whole.worse:
        objection = f"It is significantly worse on the frozen test set: Whole is {frozen.whole}."
        overall.passed, overall.reasons = False, [objection, *([] if overall.passed else overall.reasons)]
    return {
        **overall.model_dump(mode="json"),
        "parts": [{"name": name, "whole": found.whole.model_dump(mode="json")} for name, found in by_part.items()],
        "scores": {
            role: summarise(role, played).model_dump(mode="json", exclude={"misses", "policy"})
            for role, played in (("incumbent", incumbent), ("candidate", candidate))
        },
    }


def _kept(path: Path, tasks: Iterable[Task], policy: Policy) -> Iterator[Outcome]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as lines:
        lines.seek(0)
        whole = (content := lines.read())[: content.rfind(b"\n") + 1]  # the last line may have been cut off
        lines.truncate(len(whole))
        known = {outcome.task: outcome for outcome in map(Outcome.model_validate_json, whole.splitlines())}
        for task in tasks:
            if not (outcome := known.get(task.id)):
                [outcome] = outcomes([task], policy)
                lines.write(outcome.model_dump_json().encode() + b"\n")
                lines.flush()
            yield outcome


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def _write(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    try:
        Contest.model_validate_json(Path(sys.argv[1]).read_bytes()).run()
    except (InputError, ModelError) as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2)
