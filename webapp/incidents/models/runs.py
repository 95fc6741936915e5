"""A question and the steps that answer it."""

import uuid
from typing import Any

from django.db import models
from django.urls import reverse

from analysis import records
from webapp.accounts.models import User
from webapp.incidents.models.cases import Case, File


class Run(models.Model):
    """One question and its investigation, or one tool that an analyst ran by hand."""

    class State(models.TextChoices):
        WAITING = "waiting"
        """For its files to be uploaded and indexed."""
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN_STATES = (State.WAITING, State.QUEUED, State.RUNNING)
    MOST_EARLIER = 10

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="runs")
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="follow_ups")
    question = models.TextField()
    call = models.JSONField(null=True)
    """The `tool` and `input` of a run by hand. Its question is then only a title."""
    files = models.ManyToManyField(File, related_name="runs")
    """Those asked about. Once the run has started, only those that it could read."""
    left_out = models.JSONField(default=list)
    """An `Unexamined` for each file that was asked about and could not be read."""
    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    step_count = models.PositiveIntegerField(default=0)
    decision = models.JSONField(null=True)
    """The call that is under way."""
    policy = models.TextField(blank=True)
    verdict = models.CharField(max_length=16, blank=True)
    answer = models.TextField(blank=True)
    findings = models.JSONField(default=list)
    not_examined = models.JSONField(default=list)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.question

    def get_absolute_url(self) -> str:
        return f"{reverse('case', args=[self.case_id])}?run={self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN_STATES

    @property
    def by_hand(self) -> bool:
        return self.call is not None

    @property
    def can_be_followed_up(self) -> bool:
        return self.state == self.State.DONE and not self.by_hand

    @property
    def outcome(self) -> str:
        return self.verdict or self.state

    def step_records(self) -> list[records.Step]:
        return [step.record for step in self.steps.filter(number__lte=self.step_count)]

    def reported_findings(self) -> list[dict[str, Any]]:
        """A run that was cut short has no report, but the hazards that it had found still count."""
        if self.state not in (self.State.FAILED, self.State.CANCELLED):
            return list(self.findings)
        of_steps = self.steps.values_list("result__findings", flat=True)
        return [finding for findings in of_steps for finding in findings if finding.get("hazard")]

    def earlier_records(self) -> list[records.Run]:
        """The runs that this one follows up, oldest first."""
        chain, run = list[records.Run](), self
        while run.follows and len(chain) < self.MOST_EARLIER:
            run = run.follows
            chain.insert(0, run.record())
        return chain

    def record(self) -> records.Run:
        """Only a run that is done has one."""
        fields = {name: getattr(self, name) for name in records.Run.model_fields if name != "steps"}
        return records.Run(**fields, steps=self.step_records())


class Step(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    number = models.PositiveIntegerField()
    """From 1."""
    thought = models.TextField()
    tool = models.TextField()
    input = models.JSONField()
    result = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_step_per_number")]

    def __str__(self) -> str:
        return f"{self.number}. {self.tool}"

    @property
    def record(self) -> records.Step:
        return records.Step.model_validate(self, from_attributes=True)
