"""A recipe: the model, and the settings of each stage. Those that ship are the TOML files in `recipes`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from tool_runtime.errors import InputError
from tool_runtime.validation import first_fault

SHIPPED = Path(__file__).with_name("recipes")
Count = Annotated[int, Field(ge=1, le=100_000)]
Steps = Annotated[int, Field(ge=0, le=1_000_000)]
Weight = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Model(Section):
    base: str
    """A hub name or a folder. A job that starts from a policy takes that policy's model instead."""
    revision: str | None = None
    brief: bool = True
    pictures: bool = False
    lora_rank: Count = 8
    lora_alpha: Count = 16
    lora_dropout: Share = 0.05


class Stage(Section):
    steps: Steps
    """Optimiser steps. With none, the stage is left out."""
    batch: Count
    """Questions in a step, over all processes."""
    micro_batch: Count
    """Episodes that a process holds in memory at once."""
    learning_rate: Annotated[float, Field(gt=0, le=1)]
    recompute: bool = False
    """Gradient checkpointing, which trades time for memory."""


class Grpo(Stage):
    group: Annotated[int, Field(ge=2, le=256)] = 8
    steps_per_rollout: Count = 1
    beta: Weight = 0.001
    clip: Share = 0.2
    temperature: Annotated[float, Field(gt=0, le=5)] = 1.0
    reward: Literal["process", "outcome"] = "process"
    tagpo: bool = True
    solved: tuple[Share, Share] = (0.3, 0.7)
    """A question is of middling difficulty when the share of its tries that are right lies in this range."""
    draws: Count = 2
    """How many times as many questions are tried as are learnt from."""
    turn_tokens: Count = 128
    episode_tokens: Count = 3072
    all_parameters: bool = False
    vllm: bool = False


class Rewards(Section):
    """`training.rewards` says how they add up."""

    completion: Weight = 2.0
    error: Weight = 0.5
    tool: Weight = 0.4
    parameters: Weight = 0.6
    efficiency: Weight = 0.2
    logic: Weight = 0.04
    relevance: Weight = 0.04
    completeness: Weight = 0.08
    gamma: Annotated[float, Field(gt=0, le=1)] = 0.99


class Launch(Section):
    processes: Count = 1
    """Over all machines."""
    machines: Count = 1
    fsdp: bool = False
    checkpoint_minutes: Annotated[float, Field(ge=0)] = 5.0


class Recipe(Section):
    description: str
    model: Model
    sft: Stage
    grpo: Grpo
    rewards: Rewards = Rewards()
    launch: Launch = Launch()

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if not (self.sft.steps or self.grpo.steps):
            raise ValueError("neither sft nor grpo has any steps")
        if self.launch.processes % self.launch.machines:
            raise ValueError("launch.processes does not divide evenly among launch.machines")
        if self.grpo.solved[0] > self.grpo.solved[1]:
            raise ValueError("grpo.solved runs from the lower share to the higher")
        for name, stage, group in (("sft", self.sft, 1), ("grpo", self.grpo, self.grpo.group)):
            processes = self.launch.processes
            if stage.steps and (stage.batch % processes or stage.batch // processes * group % stage.micro_batch):
                raise ValueError(f"{name}.batch does not divide evenly among the processes and their micro_batch")
        return self


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_recipe(name: str, settings: Mapping[str, Mapping[str, JsonValue]] | None = None) -> Recipe:
    """`name` is a shipped recipe's, or a file's path. `settings` replace single values, by section."""
    path = SHIPPED / f"{name}.toml" if name in shipped_recipes() else Path(name)
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        changed = {section: {**sections.get(section, {}), **values} for section, values in (settings or {}).items()}
        return Recipe.model_validate(sections | changed)
    except OSError as error:
        raise InputError(f"{name}: no such recipe file, nor one of {', '.join(shipped_recipes())}") from error
    except ValidationError as error:
        raise InputError(f"recipe {name}: {first_fault(error)}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"recipe {name}: {error}") from error
