"""Hundreds of tests commit to Postgres, and emptying it in Django's way would take longer than most of them."""

from django.contrib.auth.management import create_permissions
from django.contrib.contenttypes.management import create_contenttypes
from django.contrib.contenttypes.models import ContentType
from django.db.backends.postgresql.operations import DatabaseOperations
from django.db.models.signals import post_migrate


def empty_quickly() -> None:
    """Rows are deleted, where Django makes every table anew. The site uses neither permissions nor content types."""
    post_migrate.disconnect(create_permissions, dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)
    DatabaseOperations.sql_flush = _deletions


def _deletions(operations: DatabaseOperations, style: object, tables: list[str], **_: object) -> list[str]:
    ContentType.objects.clear_cache()
    unguarded = "SET LOCAL session_replication_role = replica"  # no foreign keys, and no trigger on the custody log
    return ["; ".join([unguarded, *(f"DELETE FROM {operations.quote_name(table)}" for table in tables)])]
