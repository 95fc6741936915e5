"""What an admin asks of a training job, now or on a schedule."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, Json, JsonValue

from analysis.policies.endpoint import is_url
from analysis.wording import quoted
from tool_runtime.errors import InputError
from training.recipe import Recipe, Steps, load_recipe, shipped_recipes
from webapp.retraining import registry
from webapp.retraining.models import Policy

IN_SERVICE = "in service"
Name = Annotated[str, Field(pattern=r"^\w[\w.-]{0,59}$", description="Letters, digits, dots and dashes")]
Text = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Questions = Annotated[int, Field(ge=10, le=20_000, description="From the sandbox's test split")]
Settings = dict[str, dict[str, JsonValue]]
QUESTIONS = 500


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name = "policy"
    recipe: Text = "cpu"
    start_from: Text | None = Field(None, description=f"A model's name in the registry, or `{IN_SERVICE}`")
    dataset: Literal["fresh", "none"] | Annotated[int, Field(ge=1, lt=2**31)] = Field(
        "fresh", description="A version's number. `fresh` freezes the pool first, if it holds anything new"
    )
    dataset_weight: float = Field(0.25, gt=0, le=1000)
    sandbox_weight: float = Field(1.0, ge=0, le=1000)
    sft_steps: Steps | None = None
    grpo_steps: Steps | None = None
    settings: Settings | Json[Settings] = Field(
        {}, description='Values that replace the recipe\'s: {"sft": {"batch": 4}}'
    )
    judge: Text | None = Field(None, description="`local`, a model's name or folder, or an endpoint's URL")
    seed: int = Field(0, ge=0, lt=2**31)
    questions: Questions = QUESTIONS
    promote: bool = Field(False, description="Whether to promote the policy as soon as it passes the gate")

    def all_settings(self) -> Settings:
        steps = {"sft": self.sft_steps, "grpo": self.grpo_steps}
        given = {stage: count for stage, count in steps.items() if count is not None}
        return self.settings | {stage: {**self.settings.get(stage, {}), "steps": given[stage]} for stage in given}

    def resolved_recipe(self) -> Recipe:
        if self.recipe not in shipped_recipes():
            raise InputError(f"the recipe must be one of {', '.join(shipped_recipes())}")
        return load_recipe(self.recipe, self.all_settings())

    def start(self) -> Policy | None:
        """None is the recipe's base model, which also stands in for a policy in service that has no weights here."""
        if self.start_from == IN_SERVICE:
            return serving if registry.folder_of(serving := registry.in_service()) else None
        policy = registry.named(self.start_from) if self.start_from else None
        if policy and not registry.folder_of(policy):
            raise InputError(f"{policy} has no weights on this server, so it cannot be trained further")
        return policy

    def check(self) -> None:
        if r"\u0000" in quoted(dict(self.settings)):
            raise InputError("the settings hold bytes that are not text")
        self.resolved_recipe()
        if start := self.start():
            registry.stamp_of(start)
        if self.judge and is_url(self.judge):
            registry.address_of(self.judge)
        if self.dataset == "none" and not self.sandbox_weight:
            raise InputError("there is nothing to train on: choose a dataset, or give the sandbox a weight")
