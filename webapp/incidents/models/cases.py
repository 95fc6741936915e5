"""A case and its files."""

import uuid
from functools import cached_property
from pathlib import Path

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tool_runtime.home import home
from tool_runtime.media.source import Media
from webapp.accounts.models import User
from webapp.storage import derived, originals
from webapp.storage.store import is_shared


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
        """Its place in the home. With a bucket, only `media` brings it there."""
        return home() / "originals" / str(self.case_id) / str(self.pk)

    @cached_property
    def address(self) -> str:
        """Where its frames, crops and proxy are served. The workbench, which has its own checks, sets another."""
        return f"/files/{self.pk}"

    @property
    def media(self) -> Media:
        """Ready to read on this machine, with its index if that is whole."""
        if is_shared() and self.sha256:
            derived.keep(self.sha256)
            originals.fetch(self)
            if self.state == self.State.READY:
                derived.fetch_parts(self.sha256)
        return Media(self.name, self.path, self.sha256)

    @property
    def proxy_path(self) -> Path:
        return Media(self.name, self.path, self.sha256).cache_entry("proxy.jpg" if self.is_picture else "proxy.mp4")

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
