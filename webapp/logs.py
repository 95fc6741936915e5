"""What the log must never hold."""

import logging
import re

LINK_SECRET = re.compile(r"(?<=/link/)[\w-]+")
LOGIN = re.compile(r"(?<=://)[^/\s]+(?=@)")


class WithoutSecrets(logging.Formatter):
    """Django names the path of a request that fails or is refused, and a one-time link's path is its secret.

    A library's error may quote an address with its password.
    """

    def format(self, record: logging.LogRecord) -> str:
        return LOGIN.sub("[secret]", LINK_SECRET.sub("[secret]", super().format(record)))
