"""Each file's camera and clock, searches, and the subjects that analysts follow."""

import uuid
from datetime import timedelta
from zoneinfo import ZoneInfo

from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis.clocks.clock import Clock
from webapp.accounts.models import User
from webapp.incidents.models import Case, File

MAX_NAME_CHARS = 100


class Recording(models.Model):
    """Where and when a file was recorded."""

    class Source(models.TextChoices):
        NAME = "name", "from its name"
        METADATA = "metadata", "from its metadata"
        TYPED = "typed", "typed"
        LIVE = "live", "from the server's clock"

    file = models.OneToOneField(File, models.CASCADE, primary_key=True, related_name="recording")
    camera = models.CharField(max_length=MAX_NAME_CHARS)
    folder = models.TextField(blank=True)
    """Where it lay within the folder that was uploaded."""
    zone = models.CharField(max_length=64, blank=True)
    zone_is_assumed = models.BooleanField(default=False)
    """UTC, only to show an instant in. It says nothing of the camera's wall clock."""
    started_at = models.DateTimeField(null=True)
    """By the camera's own clock."""
    correction_s = models.FloatField(default=0)
    """Added to the camera's time to give the true time."""
    source = models.CharField(max_length=16, choices=Source, blank=True)
    doubt = models.TextField(blank=True)
    """The question that an analyst must answer before the file has a start."""
    choices = models.JSONField(default=list)
    """The likely answers, each a `start` in ISO 8601, with its `source` and `order`."""

    def __str__(self) -> str:
        return self.camera

    @property
    def clock(self) -> Clock | None:
        if self.started_at is None:
            return None
        return Clock(self.camera, ZoneInfo(self.zone), self.started_at + timedelta(seconds=self.correction_s))


class Kind(models.TextChoices):
    """What is compared. Each has an index of its own."""

    WORDS = "words"
    PERSON = "person"
    VEHICLE = "vehicle"
    PLATE = "plate"


class Subject(models.Model):
    """A person, vehicle or thing that a case follows."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="subjects")
    name = models.CharField(max_length=MAX_NAME_CHARS)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name


class Sighting(models.Model):
    """A stretch of one file that may show a subject. Only a person can confirm that it does."""

    class State(models.TextChoices):
        CANDIDATE = "candidate"
        CONFIRMED = "confirmed"
        REJECTED = "rejected"

    class Basis(models.TextChoices):
        WORDS = "words", "fits the words"
        PERSON = "person", "alike in appearance"
        VEHICLE = "vehicle", "alike in appearance"
        PLATE = "plate", "by its plate"
        DRAWN = "drawn", "marked by hand"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="sightings")
    file = models.ForeignKey(File, models.CASCADE, related_name="sightings")
    start_s = models.FloatField()
    end_s = models.FloatField()
    at_s = models.FloatField()
    box = models.JSONField(null=True)
    """x1, y1, x2, y2 in pixels at `at_s`. A frame that was found by words has none."""
    basis = models.CharField(max_length=16, choices=Basis)
    score = models.FloatField(null=True)
    state = models.CharField(max_length=16, choices=State, default=State.CANDIDATE)
    pinned_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.subject} in {self.file}"


class Search(models.Model):
    """What one user looks for. Results are never stored, so they always follow the user's present access."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="+")
    """None is every case that the user may open."""
    kind = models.CharField(max_length=16, choices=Kind, blank=True)
    """Blank for a box, until a worker has seen what is in it."""
    text = models.TextField(blank=True)
    file = models.ForeignKey(File, models.CASCADE, null=True, related_name="+")
    at_s = models.FloatField(null=True)
    box = models.JSONField(null=True)
    query = models.JSONField(null=True)
    """A `tool_runtime.search.rank.Query`, once there is one."""
    error = models.TextField(blank=True)
    has_asked = models.BooleanField(default=False)
    """Whether it has asked for the indexes that it lacks. It asks once, so that they can be stopped."""
    subjects = models.ManyToManyField(Subject, related_name="+")
    """Where its results are pinned: at most one in each case."""
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.text or f"{self.kind or 'box'} in {self.file}"

    def get_absolute_url(self) -> str:
        return reverse("search-results", args=[self.pk])


class Indexing(models.Model):
    """An index that is wanted for a file. The row goes once it is whole."""

    file = models.ForeignKey(File, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    asked_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "kind"], name="one_indexing_per_kind")]

    def __str__(self) -> str:
        return f"{self.kind} index of {self.file_id}"
