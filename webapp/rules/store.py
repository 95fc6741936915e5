"""Change one rule at a time. A rule is known by its content, so nobody overwrites a change that they have not seen."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection, transaction

from tool_runtime.anomaly.rules import Rule, load_rules, reset_rules, save_rules, site_rules_path
from tool_runtime.errors import InputError
from webapp.storage import copies

LOCK = 0x72756C65


def key_of(rule: Rule) -> str:
    return hashlib.sha256(rule.model_dump_json().encode()).hexdigest()[:16]


def fetch() -> Path:
    """Another machine may have changed them."""
    return copies.fetch(site_rules_path())


def find(key: str) -> Rule:
    fetch()
    rules = load_rules()
    return rules[_place(key, rules)]


def save(rule: Rule, replacing: str | None = None) -> None:
    with _one_at_a_time():
        rules = load_rules()
        place = _place(replacing, rules) if replacing else len(rules)
        if rule in rules[:place] + rules[place + 1 :]:
            raise InputError("There is already a rule that says exactly this.")
        save_rules([*rules[:place], rule, *rules[place + 1 :]])


def delete(key: str) -> Rule:
    with _one_at_a_time():
        rules = load_rules()
        deleted = rules.pop(_place(key, rules))
        save_rules(rules)
    return deleted


def restore() -> None:
    with _one_at_a_time():
        reset_rules()


def _place(key: str, rules: list[Rule]) -> int:
    keys = [key_of(rule) for rule in rules]
    if key not in keys:
        raise InputError("That rule has been changed or deleted since you opened it. Find it in the list again.")
    return keys.index(key)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
        with copies.editing(site_rules_path()):
            yield
