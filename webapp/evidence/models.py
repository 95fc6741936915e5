"""What analysts make of findings, and what they hand over."""

import uuid
from pathlib import Path

from django.db import models

from tool_runtime.home import home
from webapp.accounts.models import User
from webapp.incidents.models import Case, File


def exports_folder(case_id: uuid.UUID) -> Path:
    return home() / "exports" / str(case_id)


class Review(models.Model):
    """It lies beside a run's finding, which never changes, or beside one that an analyst added."""

    MAX_NOTE_CHARS = 2000

    class Decision(models.TextChoices):
        UNREVIEWED = "unreviewed"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    """The finding's. That of a run's finding is made from the run and its place there."""
    case = models.ForeignKey(Case, models.CASCADE, related_name="reviews")
    own = models.JSONField(null=True)
    """The `Finding` as an analyst first added it."""
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decision = models.CharField(max_length=16, choices=Decision, default=Decision.UNREVIEWED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    span = models.JSONField(null=True)
    """The start and end, where they were corrected."""
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.decision


class Redaction(models.Model):
    """What a case's blurred exports leave sharp."""

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="+")
    subjects = models.JSONField(default=list)
    """Their ids."""
    sharp_background = models.BooleanField(default=False)
    whole_videos = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"redaction of {self.pk}"


class DrawnBox(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    file = models.ForeignKey(File, models.CASCADE, related_name="+")
    mark = models.JSONField()
    """A `tool_runtime.redaction.plan.Mark`."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return str(self.mark["kind"])


class Export(models.Model):
    MAX_REMARKS_CHARS = 4000

    class Kind(models.TextChoices):
        PDF = "pdf", "PDF report"
        BUNDLE = "bundle", "Bundle"
        PREVIEW = "preview", "Preview"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN_STATES = (State.QUEUED, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="exports")
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    redacted = models.BooleanField()
    dossier = models.JSONField()
    """The case as it stood when the export was asked for."""
    plan = models.JSONField()
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    percent = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    size_bytes = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.file_name

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN_STATES

    @property
    def folder(self) -> Path:
        return exports_folder(self.case_id) / str(self.pk)

    @property
    def file_name(self) -> str:
        """Not the case's title, which a redacted export may be sent too widely to wear on its outside."""
        stem = f"case-{self.case_id.hex[:8]}-{self.created_at:%Y%m%d-%H%M%S}{'-redacted' if self.redacted else ''}"
        return f"{stem}.{'pdf' if self.kind == self.Kind.PDF else 'zip'}"

    @property
    def path(self) -> Path:
        """A file, or for a preview the folder of its clips."""
        return self.folder / self.kind
