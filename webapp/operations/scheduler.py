"""Celery's scheduler, which sends nothing unless it leads."""

from functools import cached_property
from typing import Any

from celery.beat import PersistentScheduler

from webapp.operations.leading import RENEW_S, Lead


class Scheduler(PersistentScheduler):
    @cached_property
    def _lead(self) -> Lead:
        """Not in `__init__`: Celery also makes a scheduler only to describe it."""
        return Lead("beat")

    def tick(self, *args: Any, **kwargs: Any) -> float:
        return super().tick(*args, **kwargs) if self._lead.is_ours else RENEW_S
