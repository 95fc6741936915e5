"""The pool of approved trajectories, and the versions frozen from it."""

from pathlib import Path

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tool_runtime.home import home
from training.trajectories import Trajectory
from webapp.accounts.models import User
from webapp.storage import copies


class Item(models.Model):
    """An approved trajectory, which every later freeze takes."""

    id = models.TextField(primary_key=True)
    case = models.TextField(db_index=True)
    """As the trajectory names it. An imported one's case may be another site's."""
    body = models.TextField()
    """JSON as text, since jsonb would reorder keys and respell numbers."""
    imported = models.BooleanField(default=False)
    side = models.CharField(max_length=16, blank=True)
    """The split that an imported item came from."""
    approved_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    approved_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.id

    @property
    def trajectory(self) -> Trajectory:
        return Trajectory.model_validate_json(self.body)


class Version(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        DONE = "done"
        FAILED = "failed"

    note = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    card = models.JSONField(null=True)
    withdrawn = models.PositiveIntegerField(default=0)
    """How many of its items have left since."""
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    frozen_at = models.DateTimeField(null=True)
    """When it read the pool."""

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Version {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def folder(self) -> Path:
        return home() / "datasets" / str(self.pk)

    def fetched(self) -> Path:
        """Its folder, to read."""
        return copies.fetch(self.folder)


class Withdrawal(models.Model):
    """A case whose items must leave every version."""

    case = models.TextField(db_index=True)
    why = models.TextField()
    done = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Withdrawal of {self.case}"
