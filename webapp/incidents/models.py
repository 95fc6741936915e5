"""Cases and all that is in them. Change any of it only inside `changes.changing`."""

import uuid
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis import records
from tool_runtime.home import home
from tool_runtime.media.source import Media
from webapp.accounts.models import User


class Case(models.Model):
    MAX_TITLE_CHARS = 200

    class Status(models.TextChoices):
        OPEN = "open"
        IN_REVIEW = "in_review", "In review"
        CLOSED = "closed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(max_length=MAX_TITLE_CHARS)
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    owner = models.ForeignKey(User, models.PROTECT, related_name="owned_cases")
    members = models.ManyToManyField(User, related_name="cases")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.pk])

    def is_managed_by(self, member: User) -> bool:
        """Who may hand the case over, or delete it."""
        return member.pk == self.owner_id or member.is_admin


class FileManager(models.Manager["File"]):
    def get_queryset(self) -> models.QuerySet["File"]:
        return super().get_queryset().defer("first_look")


class File(models.Model):
    """A video or picture. Once it has all arrived it is hashed, and never changes again."""

    class State(models.TextChoices):
        UPLOADING = "uploading"
        INDEXING = "indexing"
        READY = "ready"
        REFUSED = "refused"
        """It is not readable media."""
        FAILED = "failed"
        """The fault is not the file's."""

    PENDING_STATES = (State.UPLOADING, State.INDEXING)

    class Proxy(models.TextChoices):
        PENDING = "pending"
        READY = "ready"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="files")
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.TextField()
    resume_key = models.CharField(max_length=64, blank=True)
    size_bytes = models.BigIntegerField()
    received_bytes = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    state = models.CharField(max_length=16, choices=State, default=State.UPLOADING, db_index=True)
    cause = models.TextField(blank=True)
    part_count = models.PositiveIntegerField(default=0)
    parts_done = models.PositiveIntegerField(default=0)
    hints = models.JSONField(default=list)
    probe = models.JSONField(null=True)
    """The container's word while indexing, and what really decoded once ready."""
    unseen = models.JSONField(default=list)
    first_look = models.JSONField(null=True)
    proxy = models.CharField(max_length=16, choices=Proxy, default=Proxy.PENDING)
    created_at = models.DateTimeField(auto_now_add=True)
    received_at = models.DateTimeField(default=timezone.now)
    """When the latest bytes came."""

    objects = FileManager()

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["case", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return home() / "originals" / str(self.case_id) / str(self.pk)

    @cached_property
    def address(self) -> str:
        """Where its frames, crops and proxy are served. The workbench, which has its own checks, sets another."""
        return f"/files/{self.pk}"

    @property
    def media(self) -> Media:
        return Media(self.name, self.path, self.sha256)

    @property
    def proxy_path(self) -> Path:
        return self.media.cache_entry("proxy.jpg" if self.is_picture else "proxy.mp4")

    @property
    def is_picture(self) -> bool:
        return bool(self.probe and self.probe["kind"] == "picture")

    @property
    def is_viewable(self) -> bool:
        return self.probe is not None and self.state in (self.State.INDEXING, self.State.READY)

    @property
    def can_retry(self) -> bool:
        return self.state == self.State.FAILED and self.received_bytes == self.size_bytes

    @property
    def error(self) -> str | None:
        return f"{self.name}: {self.cause}" if self.cause else None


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
        results = self.steps.values_list("result", flat=True)
        return [finding for result in results for finding in result["findings"] if finding.get("hazard")]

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


class Job(models.Model):
    """Work that is still to do. The row goes in the transaction that stores the outcome."""

    class Kind(models.TextChoices):
        OPEN = "open"
        INDEX = "index"
        FINISH = "finish"
        REPACKAGE = "repackage"
        TRANSCODE = "transcode"
        INVESTIGATE = "investigate"
        CALL = "call"

    kind = models.CharField(max_length=64)
    """A `Kind`, or `app.name` for `HANDLERS[name]` in `webapp.app.work`."""
    queue = models.CharField(max_length=16)
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="jobs")
    subject = models.CharField(max_length=64, blank=True, db_index=True)
    """The key of the row that another app's job works on."""
    file = models.ForeignKey(File, models.CASCADE, null=True, related_name="jobs")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="jobs")
    part = models.PositiveIntegerField(default=0)
    """Low parts go first, so a short file overtakes the rest of a long one."""
    attempts = models.PositiveIntegerField(default=0)
    """Counts claims, and so tells the worker that holds the lease from one that lost it."""
    leased_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["queue", "part", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
