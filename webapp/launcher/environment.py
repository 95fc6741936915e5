"""Faults in the settings that the user gave, found before anything starts."""

import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from analysis.policies.load import load_policy
from tool_runtime.errors import InputError
from webapp.launcher.errors import LaunchError
from webapp.launcher.probes import postgres_fault, redis_fault
from webapp.storage.checking import storage_fault

SHORTEST_TOKEN = 16


def environment_faults() -> Iterator[str]:
    if (url := os.environ.get("VTO_URL")) and not _is_origin(url):
        yield "VTO_URL is not a site's address. Set it to one with no path, such as https://vto.example.org"
    for name, probe in (("DATABASE_URL", postgres_fault), ("REDIS_URL", redis_fault)):
        if (url := os.environ.get(name)) and (fault := probe(url)):
            yield f"{name} does not work: {fault}. Correct it, or unset it to get a private server."
    if "*" in os.environ.get("FORWARDED_ALLOW_IPS", ""):
        yield "FORWARDED_ALLOW_IPS=* lets anyone claim any address. Set it to the address or network of your proxy."
    if 0 < len(os.environ.get("VTO_METRICS_TOKEN", "")) < SHORTEST_TOKEN:
        yield f"VTO_METRICS_TOKEN needs {SHORTEST_TOKEN} characters or more. `openssl rand -hex 24` makes one."
    if fault := storage_fault():
        yield fault
    try:
        load_policy()
    except InputError as error:
        yield f"VTO_POLICY does not work: {error}"


def check_environment() -> None:
    if faults := list(environment_faults()):
        raise LaunchError("\n".join(faults))


def _is_origin(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and parts.path in "/"
    except ValueError:
        return False
