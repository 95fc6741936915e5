"""Items to review, and all that is said of them. Change an item only inside `changes.locked`."""

import uuid
from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import User
from webapp.incidents.models import Case, File, Run

MAX_NOTE_CHARS = 1000


class Rules(models.Model):
    """How this site reviews. There is one row at most."""

    second_person = models.BooleanField(default=True)
    lease_minutes = models.PositiveIntegerField(default=30)
    sample_percent = models.PositiveIntegerField(default=10)
    double_percent = models.PositiveIntegerField(default=10)
    gold_percent = models.PositiveIntegerField(default=5)

    def __str__(self) -> str:
        return "Review rules"

    @classmethod
    def current(cls) -> "Rules":
        return cls.objects.first() or cls(pk=1)

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.lease_minutes)


class Feedback(models.Model):
    """What one analyst makes of one report."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="feedback")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    right = models.BooleanField()
    reason = models.TextField(blank=True)
    given_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "user"], name="one_feedback_per_user")]

    def __str__(self) -> str:
        return "Right" if self.right else "Wrong"


class Opening(models.Model):
    """A case that its owner has opened to review."""

    case = models.OneToOneField(Case, models.CASCADE, related_name="opening")
    drawn_until = models.DateTimeField(null=True)
    """The queue has weighed every run that had ended by then."""

    def __str__(self) -> str:
        return f"Opening of {self.case_id}"


class Item(models.Model):
    """One annotator's work on one question."""

    class Reason(models.IntegerChoices):
        """Most useful first."""

        DISPUTED = 1
        SENT = 2, "Sent by an analyst"
        LEAD = 3, "Lead left open"
        INCONCLUSIVE = 4
        FAILED = 5
        WRITTEN = 6, "Written from nothing"
        DRAFTED = 7, "Drafted from a list"
        SAMPLE = 8, "Random sample"

    class State(models.TextChoices):
        PREPARING = "preparing"
        OPEN = "open"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        COMPARED = "compared"
        """A copy that was submitted. It only measures, and enters no dataset."""
        DROPPED = "dropped"

    class Copy(models.TextChoices):
        SECOND = "second"
        GOLD = "gold"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="review_items")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="review_items")
    files = models.ManyToManyField(File, related_name="+")
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    reason = models.PositiveSmallIntegerField(choices=Reason)
    state = models.CharField(max_length=16, choices=State, default=State.PREPARING)
    withdrawn = models.BooleanField(default=False)
    """Its case was closed to review. It waits, unseen, in case it is opened again."""

    question = models.TextField()
    sources = models.JSONField()
    earlier = models.JSONField(default=list)
    request = models.JSONField(null=True)
    """How the question was understood. That takes a model, so a worker fills it in."""
    read_as = models.TextField(blank=True)
    """The question as a policy gets it, with cameras and times of day turned into file names and seconds."""
    suggestions = models.JSONField(default=list)
    """Paraphrases for the annotator to approve."""
    draft = models.JSONField(null=True)
    """The lines before correction."""
    sheet = models.JSONField()
    version = models.PositiveIntegerField(default=0)
    """Counts people's edits. What a worker adds to the sheet conflicts with none."""
    past = models.JSONField(default=list)
    future = models.JSONField(default=list)
    drafting = models.PositiveSmallIntegerField(null=True)
    """The path that the policy is continuing."""
    problem = models.TextField(blank=True)
    """Why a worker gave up."""

    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    leased_until = models.DateTimeField(null=True)
    skipped_by = ArrayField(models.BigIntegerField(), default=list)
    editors = ArrayField(models.BigIntegerField(), default=list)
    """None of them is a second person."""
    barred = ArrayField(models.BigIntegerField(), default=list)
    """Those who have seen the original's answer. They cannot work on a copy of it."""

    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    submitted_at = models.DateTimeField(null=True, db_index=True)
    approver = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    approved_at = models.DateTimeField(null=True)
    return_note = models.TextField(blank=True)
    returns = models.PositiveIntegerField(default=0)

    original = models.ForeignKey("self", models.CASCADE, null=True, related_name="copies")
    copy = models.CharField(max_length=8, choices=Copy, blank=True)
    gold = models.BooleanField(default=False)

    verdict = models.CharField(max_length=16, blank=True)
    calls = models.JSONField(default=list)
    edited = models.BooleanField(null=True)
    """These three sum up what was submitted. `edited` is None where nothing was drafted."""

    class Meta:
        indexes = [
            models.Index(fields=["state", "reason", "created_at"], condition=Q(withdrawn=False), name="review_order"),
            models.Index(fields=["created_at"], condition=Q(gold=True), name="review_gold"),
        ]
        constraints = [models.UniqueConstraint(fields=["run"], condition=Q(original=None), name="one_item_per_run")]

    def __str__(self) -> str:
        return self.question

    def get_absolute_url(self) -> str:
        return reverse("review-item", args=[self.pk])

    def is_barred(self, user: User) -> bool:
        return bool(self.copy) and user.pk in self.barred

    @property
    def leased_to(self) -> int | None:
        return self.holder_id if self.leased_until and self.leased_until > timezone.now() else None

    @property
    def stage(self) -> str:
        return "returned" if self.state == self.State.OPEN and self.return_note else self.state

    @property
    def reason_name(self) -> str:
        return self.Reason(self.reason).name.lower()


class Observation(models.Model):
    """One call and what the real tool made of it. It never changes, so undo can go back to it."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="observations")
    tool = models.TextField()
    input = models.JSONField()
    earlier = ArrayField(models.BigIntegerField(), default=list)
    """The observations before it, which an argument may name as "step 1"."""
    result = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.tool


class Tally(models.Model):
    """What a reviewer made of one call or one lead of a draft."""

    class Outcome(models.TextChoices):
        RIGHT = "right"
        WRONG_RESULT = "wrong_result"
        CHANGED = "changed"
        NEEDLESS = "needless"
        MISSED = "missed"

    item = models.ForeignKey(Item, models.CASCADE, related_name="tallies")
    is_lead = models.BooleanField()
    name = models.TextField()
    outcome = models.CharField(max_length=16, choices=Outcome)

    def __str__(self) -> str:
        return f"{self.name}: {self.outcome}"
