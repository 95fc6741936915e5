"""The rows of the queue."""

from django.db import models
from django.db.models.functions import Now

from webapp.incidents.models.cases import Case, File
from webapp.incidents.models.runs import Run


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
    asker = models.BigIntegerField(default=0)
    """The key of the user whose turn it takes, or 0 for the site's own."""
    bulk = models.BooleanField(default=False)
    """No one waits for it."""
    part = models.PositiveIntegerField(default=0)
    """Low parts go first, so a short file overtakes the rest of a long one."""
    attempts = models.PositiveIntegerField(default=0)
    """Counts claims, and so tells the worker that holds the lease from one that lost it."""
    leased_until = models.DateTimeField(null=True)
    """Or, where no worker has it, the end of its pause."""
    worker = models.CharField(max_length=32, blank=True)
    """The process that claimed it and has not handed it back."""
    deaths = models.PositiveIntegerField(default=0)
    """Workers that died while they had it."""
    hangs = models.PositiveIntegerField(default=0)
    waits = models.PositiveIntegerField(default=0)
    """Times that it was put off by a fault that may pass."""
    held_up = models.TextField(blank=True)
    """That fault, while the job is put off."""
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(fields=["queue", "bulk", "asker", "part", "id"], name="job_order"),
            models.Index(fields=["case"], condition=~models.Q(held_up=""), name="job_held_up"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
