"""A training job's file, and what the job leaves in its output folder.

`python -m training.run JOB.json` exits with 0 once the policy is written, with 2 and one line on standard error for
bad input, with 1 if training fails, and with `STOPPED` after SIGTERM or SIGINT, having written a checkpoint. Run
again, it resumes.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, JsonValue, ValidationError, model_validator

from analysis.policies.card import SHIPPED
from tool_runtime.cache import replacing
from tool_runtime.errors import InputError
from tool_runtime.validation import first_fault
from training.recipe import Recipe, Section, load_recipe

STOPPED = 3


class Mix(Section):
    folder: Path
    """A frozen dataset. Only its training side is read."""
    weight: Annotated[float, Field(gt=0, le=1000)] = 0.25
    """How often it is drawn from, where the sandbox weighs `sandbox_weight`."""


class Job(Section):
    name: str
    output: Path
    recipe: str = "cpu"
    settings: dict[str, dict[str, JsonValue]] = {}
    """Values that replace the recipe's, as in {"sft": {"steps": 20}}."""
    start_from: str | None = None
    """`local` or a policy's folder. Without it, training starts from the recipe's base model."""
    datasets: list[Mix] = []
    sandbox_weight: Annotated[float, Field(ge=0, le=1000)] = 1.0
    media: dict[str, Path] = {}
    """The datasets' files by SHA-256, for the real tools to answer calls in rollouts."""
    judge: str | None = None
    paraphraser: str | None = None
    """The URL of a served model that rewords a share of the sandbox's questions."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="after")
    def _names_real_paths(self) -> Self:
        paths = [self.output, self.start_from, *(mix.folder for mix in self.datasets), *self.media.values()]
        if any("\0" in str(path) for path in paths):
            raise ValueError("a path holds a NUL character")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            raise InputError(f"{path}: {first_fault(error)}") from error
        except (OSError, UnicodeError) as error:
            raise InputError(f"{path}: it cannot be read: {error}") from error

    @classmethod
    def start(cls, folder: Path, options: Mapping[str, object]) -> None:
        """Write `job.json` into the output folder of a new job."""
        try:
            job = cls.model_validate({"name": folder.name, "output": folder, **options})
            job.check_folder()
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "job.json").write_text(job.model_dump_json(indent=2), encoding="utf-8")
        except ValidationError as error:
            raise InputError(first_fault(error)) from error
        except OSError as error:
            raise InputError(f"{folder}: it cannot be written: {error.strerror}") from error

    def check_folder(self) -> None:
        """Checkpoints fit only the job that wrote them."""
        terms = self._terms()
        if not self._terms_file.exists():
            if self.policy_folder.exists() or (self.output / "checkpoints").exists():
                cause = "it holds a policy or checkpoints of no job"
                raise InputError(f"{self.output}: {cause}. Give this job a folder of its own.")
        elif self.progress_file.exists() and self._terms_file.read_text(encoding="utf-8") != terms:
            raise InputError(f"{self.output}: it holds a job with other settings. Give this one a folder of its own.")

    def claim_folder(self) -> None:
        self.check_folder()
        with replacing(self._terms_file) as scratch:
            scratch.write_text(self._terms(), encoding="utf-8")

    def _terms(self) -> str:
        """What must stay the same. Where its media and its judge are, and how often it saves, may change."""
        recipe = self.resolved_recipe().model_dump_json(exclude={"description": True, "launch": {"checkpoint_minutes"}})
        terms = self.model_dump_json(include={"start_from", "datasets", "sandbox_weight", "seed"})
        return f"{terms}\n{recipe}" + "\njudged" * bool(self.judge) + "\nparaphrased" * bool(self.paraphraser)

    @property
    def _terms_file(self) -> Path:
        return self.output / "started-as.json"

    def resolved_recipe(self) -> Recipe:
        return load_recipe(self.recipe, self.settings)

    @property
    def policy_folder(self) -> Path:
        """It appears whole when the job ends, with `policy.json` and a model card in README.md."""
        return self.output / "policy"

    @property
    def start_folder(self) -> Path | None:
        return SHIPPED if self.start_from == "local" else Path(self.start_from) if self.start_from else None

    @property
    def stop_file(self) -> Path:
        """While it exists, the job's processes write a checkpoint and stop."""
        return self.output / "stop"

    @property
    def fault_file(self) -> Path:
        """Where one of several processes leaves the cause of its failure."""
        return self.output / "fault.json"

    @property
    def progress_file(self) -> Path:
        return self.output / "progress.jsonl"
