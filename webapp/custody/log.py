"""Write the log."""

import json
import secrets
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from webapp.accounts.models import User
from webapp.custody.chain import NOTHING, text_hash
from webapp.custody.models import Detail, Entry
from webapp.incidents.models import Case, File

ONE_VIEW_LASTS = timedelta(minutes=30)
CASE_DELETED = "delete case"
"""The one entry whose detail outlives its case, and so holds only counts."""
LOCK_KEY = int.from_bytes(b"custody")


@transaction.atomic
def record(user: User | None, action: str, case_id: UUID | None, /, **detail: object) -> Entry:
    """Append an entry. `action` stays for ever, so names and typed words belong in `detail`.

    Inside a transaction, call it last: all other writers wait until the commit.
    """
    case_is_gone = case_id is not None and not _lock_case(case_id)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_KEY])
    last, last_in_case = Entry.objects.last(), Entry.objects.filter(case_id=case_id).last()
    # The salt keeps an erased detail from being guessed by its hash.
    text = json.dumps({"salt": secrets.token_hex(16), "facts": detail}, default=str)
    entry = Entry(
        number=last.number + 1 if last else 1,
        case_id=case_id,
        place=last_in_case.place + 1 if last_in_case else 1,
        at=timezone.now(),
        user=user.username if user else "",
        action=action,
        detail_sha256=text_hash(text),
        previous=last.hash if last else NOTHING,
        previous_in_case=last_in_case.hash if last_in_case else NOTHING,
    )
    entry.hash = entry.link.computed_hash()
    entry.save(force_insert=True)
    if action == CASE_DELETED or not case_is_gone:
        Detail.objects.create(entry=entry, text=text)
    return entry


def record_view(user: User, file: File) -> None:
    """For each request for a file's pictures. A player sends hundreds, and they count as one view."""
    record_once(user, "view", file.case_id, file.pk, file=file.name)


def record_case_view(user: User, case: Case) -> None:
    record_once(user, "view case", case.pk, case.pk)


def record_once(user: User, action: str, case_id: UUID | None, subject: UUID, /, **detail: object) -> None:
    """Unless the same user did the same to the same subject in the last half hour."""
    recent = Entry.objects.filter(
        case_id=case_id,
        user=user.username,
        action=action,
        at__gt=timezone.now() - ONE_VIEW_LASTS,
        detail__text__contains=f'"id": "{subject}"',
    )
    if not recent.exists():
        with transaction.atomic():
            if case_id:
                _lock_case(case_id)
            if not recent.exists():
                record(user, action, case_id, id=subject, **detail)


def _lock_case(case_id: UUID) -> bool:
    """Always the case first and then the log, as in `changing`, or two writers could wait for each other."""
    return Case.objects.select_for_update(no_key=True).filter(pk=case_id).exists()
