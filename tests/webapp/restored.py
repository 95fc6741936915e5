"""A new home and database to restore into, and a way for this process to become that site."""

import subprocess
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from django.db import connection
from django.test import override_settings
from psycopg import sql

from tests.site import VTO, clean_environment


def url_of(postgres_url: str, name: str) -> str:
    return f"{postgres_url.rpartition('/')[0]}/{name}"


def new_database(postgres_url: str) -> str:
    name = f"restored_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return url_of(postgres_url, name)


def rows_in(url: str) -> dict[str, list[dict[str, object]]]:
    """Of every table, in an order that no server's collation decides."""
    with psycopg.connect(url, options="-c timezone=UTC") as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        query = sql.SQL("SELECT to_jsonb(t) FROM {} t")
        return {
            table: sorted((row for (row,) in database.execute(query.format(sql.Identifier(table)))), key=repr)
            for (table,) in tables
        }


def vto(env: Mapping[str, str], *words: object) -> subprocess.CompletedProcess[str]:
    command = [VTO, *map(str, words)]
    return subprocess.run(command, env=clean_environment() | dict(env), capture_output=True, text=True, timeout=600)


@contextmanager
def as_site(env: Mapping[str, str]) -> Iterator[None]:
    """The models that this process has loaded stay warm, which a second process would pay for."""
    own = connection.settings_dict["NAME"]
    key = Path(env["VTO_HOME"], "secret_key").read_text()
    with pytest.MonkeyPatch.context() as patch, override_settings(SECRET_KEY=key):
        for name, value in env.items():
            patch.setenv(name, value)
        _connect_to(env["DATABASE_URL"].rpartition("/")[2])
        try:
            yield
        finally:
            _connect_to(own)


def _connect_to(name: str) -> None:
    connection.close()
    connection.close_pool()
    connection.settings_dict["NAME"] = name
