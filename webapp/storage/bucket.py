"""An S3-compatible bucket."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import IO, TYPE_CHECKING

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage  # type: ignore[import-untyped]
from urllib3.exceptions import HTTPError

from tool_runtime import pulse
from tool_runtime.errors import Unavailable
from webapp.storage.address import Address
from webapp.storage.base import BLOCK_BYTES, Stored
from webapp.storage.keys import checked

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

CLIENT = Config(
    connect_timeout=3,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=64,
    s3={"addressing_style": "path"},
    signature_version="s3v4",
    # Not every store that speaks S3 knows Amazon's newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
TRANSFER = TransferConfig(max_concurrency=4, multipart_threshold=32 * 2**20, multipart_chunksize=8 * 2**20)
TRANSFER.max_in_memory_upload_chunks = 4


class _Storage(S3Storage):  # type: ignore[misc]
    def get_default_settings(self) -> dict[str, object]:
        """None come from Django's settings, since a restore and the launcher use the store before there is a site."""
        given = "endpoint_url bucket_name location access_key secret_key region_name"
        unused = "security_token session_profile cloudfront_key cloudfront_key_id default_acl gzip verify"
        chosen = {"client_config": CLIENT, "transfer_config": TRANSFER, "object_parameters": {}}
        on = dict.fromkeys(("file_overwrite", "use_ssl", "use_threads"), True)
        return dict.fromkeys(f"{given} {unused}".split()) | chosen | on


class _Beating(File):  # type: ignore[type-arg]
    """Other threads read it, and a job that sends a large file must not be taken to hang."""

    def __init__(self, content: IO[bytes]) -> None:
        super().__init__(content, "content")
        self._content = content
        self._beat = pulse.carried(pulse.beat)

    def read(self, size: int = -1) -> bytes:
        self._beat()
        return self._content.read(size)


class Bucket:
    def __init__(self, address: Address) -> None:
        self._name, self._prefix = address.bucket, address.prefix
        self._storage = _Storage(
            endpoint_url=address.endpoint,
            bucket_name=address.bucket,
            location=address.prefix,
            access_key=address.access_key,
            secret_key=address.secret_key,
            region_name=address.region,
        )
        # S3Storage opens a session for each thread, and the web process has a thread for each request. So all share
        # this client, which also lists with sizes and reads ranges.
        self._client: S3Client = self._storage.bucket.meta.client

    def list(self, key: str) -> Iterator[Stored]:
        with _reaching(key):
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=self._whole(key))
            for entry in (entry for page in pages for entry in page.get("Contents", ())):
                found = entry["Key"].removeprefix(self._prefix)
                if f"{found}/".startswith(f"{key}/") and not found.endswith("/"):
                    yield Stored(found, entry["Size"], entry["LastModified"], entry["ETag"])

    def find(self, key: str) -> Stored | None:
        """By listing, since the answer to HEAD is the same for a missing file and for a missing bucket."""
        return next((stored for stored in self.list(key) if stored.key == key), None)

    def read(self, key: str, start: int = 0, stop: int | None = None) -> Generator[bytes, None, None]:
        if start == stop:
            return
        with _reaching(key):
            if start or stop:
                part = f"bytes={start}-{stop - 1 if stop else ''}"
                answer = self._client.get_object(Bucket=self._name, Key=self._whole(key), Range=part)
            else:
                answer = self._client.get_object(Bucket=self._name, Key=self._whole(key))
            with closing(answer["Body"]) as body:
                for block in body.iter_chunks(BLOCK_BYTES):
                    pulse.beat()
                    yield block

    def write(self, key: str, content: IO[bytes]) -> None:
        with _reaching(key):
            self._storage.save(checked(key), _Beating(content))

    def remove(self, key: str) -> None:
        for stored in list(self.list(key)):
            with _reaching(key):
                self._storage.delete(stored.key)

    def _whole(self, key: str) -> str:
        return self._prefix + checked(key)


@contextmanager
def _reaching(key: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if (code := error.response["Error"]["Code"]) in ("NoSuchKey", "InvalidRange"):
            raise FileNotFoundError(2, "it is not in the file store", key) from error
        raise Unavailable(f"the file store answers {code}") from error
    except (BotoCoreError, HTTPError) as error:
        raise Unavailable("the file store cannot be reached") from error
