"""The bucket that the environment names."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache

from tool_runtime.errors import InputError

NAMES = ("VTO_S3_URL", "VTO_S3_ACCESS_KEY", "VTO_S3_SECRET_KEY", "VTO_S3_REGION")
URL = re.compile(r"(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)/(\w[\w.-]*)((?:/\w[\w.-]*)*)/?", re.ASCII)


@dataclass(frozen=True)
class Address:
    endpoint: str
    bucket: str
    prefix: str
    """Empty, or ending in a slash."""
    access_key: str
    secret_key: str = field(repr=False)
    region: str


def address() -> Address | None:
    return _parsed(*(os.environ.get(name, "") for name in NAMES))


@lru_cache(maxsize=1)
def _parsed(url: str, access_key: str, secret_key: str, region: str) -> Address | None:
    if not url:
        return None
    if not (parts := URL.fullmatch(url)):
        raise InputError("VTO_S3_URL is not a bucket's address. Set it to one such as https://s3.example.org/BUCKET")
    if not (access_key and secret_key):  # without them, boto3 would ask a cloud's metadata service
        raise InputError("VTO_S3_URL needs VTO_S3_ACCESS_KEY and VTO_S3_SECRET_KEY too.")
    endpoint, bucket, folder = parts.groups()
    return Address(endpoint, bucket, f"{folder}/"[1:], access_key, secret_key, region or "us-east-1")


def most_copied_bytes() -> int:
    given = os.environ.get("VTO_COPIES_GB") or "50"
    if not re.fullmatch(r"\d{1,9}(\.\d{1,9})?", given, re.ASCII):
        raise InputError("VTO_COPIES_GB is not a number of gigabytes, such as 50.")
    return round(float(given) * 10**9)
