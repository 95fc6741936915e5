"""The log, and what decides when a case may be deleted."""

import json
from datetime import UTC
from typing import Any

from django.db import models

from webapp.accounts.models import User
from webapp.custody.chain import Link
from webapp.incidents.models import Case


class Entry(models.Model):
    """Triggers refuse to change or remove one. Write it with `log.record`."""

    number = models.BigIntegerField(primary_key=True)
    case_id = models.UUIDField(null=True)
    """No foreign key, since the entry outlives its case."""
    place = models.BigIntegerField()
    at = models.DateTimeField()
    user = models.TextField(blank=True)
    """Empty where the site acted by itself."""
    action = models.TextField()
    detail_sha256 = models.CharField(max_length=64)
    previous = models.CharField(max_length=64, unique=True)
    previous_in_case = models.CharField(max_length=64)
    hash = models.CharField(max_length=64, unique=True)

    class Meta:
        ordering = ["number"]
        indexes = [models.Index(fields=["case_id", "number"]), models.Index(fields=["case_id", "user", "at"])]

    def __str__(self) -> str:
        return f"{self.number}. {self.action}"

    @property
    def detail_text(self) -> str | None:
        return self.detail.text if hasattr(self, "detail") else None

    @property
    def facts(self) -> dict[str, Any] | None:
        return json.loads(self.detail_text)["facts"] if self.detail_text else None

    @property
    def link(self) -> Link:
        return Link(
            case=str(self.case_id) if self.case_id else None,
            place=self.place,
            at=self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            user=self.user,
            action=self.action,
            detail_sha256=self.detail_sha256,
            previous=self.previous,
            previous_in_case=self.previous_in_case,
            hash=self.hash,
            detail=self.detail_text,
        )


class Detail(models.Model):
    """The names and words of an entry, which are a case's content and go with it."""

    entry = models.OneToOneField(Entry, models.DO_NOTHING, primary_key=True, related_name="detail")
    text = models.TextField()

    def __str__(self) -> str:
        return f"detail of entry {self.pk}"


class Hold(models.Model):
    """While this row exists, nothing of its case is deleted."""

    MAX_REASON_CHARS = 500

    case = models.OneToOneField(Case, models.PROTECT, primary_key=True, related_name="hold")
    reason = models.CharField(max_length=MAX_REASON_CHARS)
    placed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    placed_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.reason


class Retention(models.Model):
    """The site's rule. Without a row, cases are kept for ever."""

    MOST_DAYS = 36500

    id = models.BooleanField(primary_key=True, default=True)
    days = models.PositiveIntegerField()
    closed_only = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.days} days"


class Erasure(models.Model):
    """Files that are still to be removed. It is written with the deletion, so a crash leaves nothing behind."""

    case_id = models.UUIDField()
    paths = models.JSONField(default=list)
    """Relative to the site's home."""
    hashes = models.JSONField(default=list)
    """Of the originals, whose cache entries go unless another case holds the same file."""
    done = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"erasure {self.pk}"
