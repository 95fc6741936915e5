"""Cameras and folders, their alerts, and what each alert still needs done."""

import uuid
from pathlib import Path

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tool_runtime.home import home
from tool_runtime.live.orders import Areas, Hours
from webapp.accounts.models import User
from webapp.incidents.models import Case, File


class Source(models.Model):
    """A stream or a folder. The fields named `sealed_` hold `vault.seal`ed secrets."""

    MAX_NAME_CHARS = 60

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=MAX_NAME_CHARS, unique=True)
    place = models.TextField()
    """A folder's path, or a stream's scheme and host."""
    sealed_address = models.TextField(blank=True)
    any_certificate = models.BooleanField(default=False)
    question = models.TextField()
    stored_areas = models.JSONField(default=dict)
    stored_hours = models.JSONField(null=True)
    recipients = models.ManyToManyField(User, related_name="+")
    webhook_host = models.TextField(blank=True)
    sealed_webhook = models.TextField(blank=True)
    sealed_webhook_secret = models.TextField(blank=True)
    is_enabled = models.BooleanField(default=True)
    changed_at = models.DateTimeField(default=timezone.now)
    """When the watch last had to begin anew."""

    reported_at = models.DateTimeField(null=True)
    status = models.JSONField(default=dict)
    """The watcher's last `Status`."""
    reading = models.JSONField(default=dict)
    """The watcher's `Reading` of the question."""

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("source", args=[self.pk])

    @property
    def is_folder(self) -> bool:
        return not self.sealed_address

    @property
    def areas(self) -> Areas:
        return Areas.model_validate(self.stored_areas)

    @property
    def hours(self) -> Hours | None:
        return Hours.model_validate(self.stored_hours) if self.stored_hours else None

    @property
    def ring(self) -> Path:
        return home() / "live" / "rings" / str(self.pk)

    @property
    def picture(self) -> Path:
        return self.ring / "latest.jpg"


class Alert(models.Model):
    """Something seen, or a fault that keeps things from being seen."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="alerts")
    source_name = models.TextField()
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="alerts")
    is_fault = models.BooleanField(default=False)
    kind = models.TextField()
    zone = models.TextField(blank=True)
    labels = models.JSONField(default=list)
    reason = models.TextField()
    score = models.FloatField(null=True)
    picture = models.ForeignKey(File, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField()
    last_at = models.DateTimeField()
    repeats = models.PositiveIntegerField(default=0)
    raised_at = models.DateTimeField(default=timezone.now, db_index=True)
    """Or raised again."""
    ended_at = models.DateTimeField(null=True)
    """Only a fault ends."""
    acknowledged_at = models.DateTimeField(null=True, db_index=True)
    acknowledged_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-raised_at"]
        indexes = [models.Index(fields=["source", "last_at"])]

    def __str__(self) -> str:
        what = ", ".join(self.labels)
        return f"{what[:1].upper()}{what[1:]}: {self.source_name}" + (f", {self.zone}" if self.zone else "")


class Excerpt(models.Model):
    """Footage that a case is owed: a stretch of a camera's ring, or a folder's file."""

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        DONE = "done"

    case = models.ForeignKey(Case, models.CASCADE, related_name="excerpts")
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="+")
    source_name = models.TextField()
    since = models.DateTimeField()
    until = models.DateTimeField()
    path = models.BinaryField(default=bytes)
    """Bytes, since a file's name need not be text."""
    question = models.TextField(blank=True)
    """To ask of it, if any."""
    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    fault = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.source_name} from {self.since}"

    @property
    def held(self) -> Path:
        return home() / "live" / "held" / str(self.pk)


class TakenFile(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="taken")
    name = models.TextField()
    signature = models.TextField()
    sha256 = models.CharField(max_length=64, blank=True)
    outcome = models.TextField()
    taken_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class Delivery(models.Model):
    """One call of a webhook."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    body = models.TextField()
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    """None once it is delivered or given up."""
    fault = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.pk)
