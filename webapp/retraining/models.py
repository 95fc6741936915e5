"""Policies, the jobs that train them, the gate's comparisons, and the log of which was in service."""

from pathlib import Path

from django.db import models
from django.urls import reverse

from tool_runtime.home import home
from webapp.accounts.models import User
from webapp.datasets.models import Version
from webapp.incidents.models import Run


class State(models.TextChoices):
    WAITING = "waiting"
    """For its dataset."""
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN_STATES = (State.WAITING, State.QUEUED, State.RUNNING)


class Work(models.Model):
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    asked_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES


class Policy(models.Model):
    class Kind(models.TextChoices):
        PLAYBOOK = "playbook", "playbook"
        SHIPPED = "shipped", "shipped model"
        SETTING = "setting", "set by VTO_POLICY"
        ENDPOINT = "endpoint", "endpoint"
        FOLDER = "folder", "model folder"
        TRAINED = "trained", "trained here"

    name = models.TextField(unique=True)
    kind = models.CharField(max_length=16, choices=Kind)
    spec = models.TextField(blank=True)
    """As `load_policy` takes it. Empty for a URL in VTO_POLICY, which may hold credentials."""
    endpoint = models.JSONField(null=True)
    """An endpoint's `model`, `sees` and `brief`."""
    served_at = models.TextField(blank=True)
    """The vLLM server that runs this folder. Without one, the worker does."""
    offered = models.BooleanField(default=False)
    """Whether analysts may choose it."""
    retired = models.BooleanField(default=False)
    scores = models.JSONField(null=True)
    """From its latest comparison."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("policy", args=[self.pk])


class Schedule(models.Model):
    plan = models.JSONField()
    every = models.CharField(max_length=16, blank=True)
    at = models.TimeField(null=True)
    zone = models.TextField(default="UTC")
    next_at = models.DateTimeField(null=True)
    after_approvals = models.PositiveIntegerField(null=True)
    counted_from = models.DateTimeField()
    enabled = models.BooleanField(default=True)
    error = models.TextField(blank=True)
    """Why it could not start its last job."""
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Schedule {self.pk}"


class Training(Work):
    plan = models.JSONField()
    start_from = models.ForeignKey(Policy, models.PROTECT, null=True, related_name="+")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="trainings")
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, related_name="trainings")
    policy = models.OneToOneField(Policy, models.PROTECT, null=True, related_name="training")

    def __str__(self) -> str:
        return f"{self.plan['name']}-{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])

    @property
    def folder(self) -> Path:
        return home() / "training" / "jobs" / str(self.pk)


class Comparison(Work):
    candidate = models.ForeignKey(Policy, models.PROTECT, related_name="comparisons")
    incumbent = models.ForeignKey(Policy, models.PROTECT, related_name="+")
    stamps = models.JSONField(default=list)
    """The incumbent's and the candidate's, as they were played."""
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="comparisons")
    questions = models.PositiveIntegerField()
    """From the sandbox."""
    promote = models.BooleanField(default=False)
    """At once, if it passes."""
    passed = models.BooleanField(null=True)
    result = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.candidate} against {self.incumbent}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def folder(self) -> Path:
        return home() / "training" / "comparisons" / str(self.pk)


class Switch(Work):
    """A change of the policy in service. The last that is done decides."""

    class Action(models.TextChoices):
        PROMOTE = "promote", "promoted"
        OVERRIDE = "override", "promoted by override"
        ROLLBACK = "rollback", "back in service"

    action = models.CharField(max_length=16, choices=Action)
    policy = models.ForeignKey(Policy, models.PROTECT, null=True, related_name="+")
    """None is the site's default."""
    replaced = models.ForeignKey(Policy, models.PROTECT, related_name="+")
    returns_to = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """What a rollback restores."""
    comparison = models.ForeignKey(Comparison, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.action} {self.policy}"


class Pin(models.Model):
    """The policy that a run has, from when it was chosen or the run began."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="pin")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return str(self.policy)
