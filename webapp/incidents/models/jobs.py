"""The rows of the queue."""

from django.db import models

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
    part = models.PositiveIntegerField(default=0)
    """Low parts go first, so a short file overtakes the rest of a long one."""
    attempts = models.PositiveIntegerField(default=0)
    """Counts claims, and so tells the worker that holds the lease from one that lost it."""
    leased_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["queue", "part", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
