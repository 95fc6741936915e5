"""Fetch an HLS camera's playlists and segments for ffmpeg, which checks a certificate only on its first request.

This uses urllib because httpx logs each address, and all of a camera's is secret.
"""

import io
import re
import ssl
import time
from collections.abc import Mapping
from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urljoin, urlsplit

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

SILENCE_S = 10.0
LONGEST_S = 30.0
MAX_BYTES = 200 * 10**6
ENCRYPTED = "crypto+"
UNTRUSTED = "no secure connection could be made; its certificate may not be trusted"
NO_ANSWER, REFUSED = "it does not answer", "it refuses the connection"
STATUSES = {401: "it refuses the user name or password", 403: "it refuses access", 404: "it has no stream at that path"}
_LINK = re.compile(r'^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]+', re.MULTILINE)


class Fetcher:
    """For one connection. It follows nothing but HTTPS, and gives the login only to the camera's own host."""

    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        host = parts.netloc.rpartition("@")[2]
        self.address = parts._replace(netloc=host).geturl()
        self.fault = ""
        """Why a request failed, until a segment next arrives. It never holds the address."""
        logins = request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username is not None:
            logins.add_password(None, f"https://{host}/", unquote(parts.username), unquote(parts.password or ""))
        self._opener = request.OpenerDirector()
        for handler in (
            request.HTTPSHandler(context=ssl.create_default_context()),
            request.HTTPDigestAuthHandler(logins),
            request.HTTPBasicAuthHandler(logins),
            request.HTTPCookieProcessor(),
            request.HTTPRedirectHandler(),
            request.HTTPErrorProcessor(),
            request.HTTPDefaultErrorHandler(),
            _OnlyHttps(),
        ):
            self._opener.add_handler(handler)

    def open(self, url: str, _flags: int, options: Mapping[str, str]) -> io.BytesIO:
        """As PyAV's `io_open`. What cannot be fetched is empty, so that ffmpeg goes on past a lost segment."""
        try:
            content, source = self._get(url.removeprefix(ENCRYPTED), options)
            if content.startswith(b"#EXTM3U"):  # ffmpeg cannot know where a redirect led
                return io.BytesIO(_LINK.sub(lambda link: urljoin(source, link[0]), content.decode()).encode())
            if url.startswith(ENCRYPTED):
                content = _decrypted(content, bytes.fromhex(options["key"]), bytes.fromhex(options["iv"]))
        except (OSError, HTTPException, ValueError, _UnfitError) as error:
            self.fault = _cause(error)
            return io.BytesIO()
        self.fault = ""
        return io.BytesIO(content)

    def _get(self, url: str, options: Mapping[str, str]) -> tuple[bytes, str]:
        """The content, and where it was found."""
        end = options.get("end_offset")
        headers = {"Range": f"bytes={options['offset']}-{int(end) - 1}"} if end else {}
        content, deadline = bytearray(), time.monotonic() + LONGEST_S
        with self._opener.open(request.Request(url, headers=headers), timeout=SILENCE_S) as response:
            while block := response.read1(2**20):
                content += block
                if len(content) > MAX_BYTES or time.monotonic() > deadline:
                    raise _UnfitError(f"a segment of it takes over {MAX_BYTES // 10**6} MB or {LONGEST_S:.0f} s")
            return bytes(content), response.url


class _UnfitError(Exception):
    """Its message is for the admin."""


class _OnlyHttps(request.BaseHandler):
    def unknown_open(self, _request: request.Request) -> None:
        raise _UnfitError("its playlist leads to an address that is not https")


def _decrypted(content: bytes, key: bytes, iv: bytes) -> bytes:
    decryptor, unpadder = Cipher(algorithms.AES(key), modes.CBC(iv)).decryptor(), PKCS7(128).unpadder()
    return unpadder.update(decryptor.update(content) + decryptor.finalize()) + unpadder.finalize()


def _cause(error: BaseException) -> str:
    match error:
        case HTTPError():
            return STATUSES.get(error.code, f"it answers {error.code}")
        case URLError(reason=BaseException() as reason):
            return _cause(reason)
        case _UnfitError():
            return str(error)
        case ssl.SSLError():
            return UNTRUSTED
        case TimeoutError():
            return NO_ANSWER
        case ConnectionRefusedError():
            return REFUSED
    return f"the connection failed ({type(error).__name__})"
