"""The site's quotas, and what counts against them."""

from django.db import models

from webapp.accounts.models import User
from webapp.incidents.models import File, Run


class Quotas(models.Model):
    """For each person. Without a row, the defaults hold."""

    LEAST_REQUESTS = 120

    id = models.BooleanField(primary_key=True, default=True)
    stored_gb = models.PositiveIntegerField(default=5000)
    open_runs = models.PositiveIntegerField(default=100)
    open_searches = models.PositiveIntegerField(default=10)
    open_exports = models.PositiveIntegerField(default=10)
    requests_per_minute = models.PositiveIntegerField(default=6000)

    def __str__(self) -> str:
        return "Quotas"

    @classmethod
    def current(cls) -> "Quotas":
        return cls.objects.first() or cls()

    @property
    def stored_bytes(self) -> int:
        return self.stored_gb * 10**9


class Charge(models.Model):
    """A file or run that a person asked for. Those that a live alert makes in someone's name have none."""

    user = models.ForeignKey(User, models.CASCADE, related_name="charges")
    file = models.OneToOneField(File, models.CASCADE, null=True, related_name="charge")
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="charge")

    def __str__(self) -> str:
        return f"charge {self.pk}"
