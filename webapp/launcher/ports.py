"""Ports on loopback."""

import errno
import socket

from webapp.launcher.errors import LaunchError

LOOPBACK = "127.0.0.1"


class Port:
    """A port held until its server starts, so that an address can be given out early. 0 takes any free one."""

    def __init__(self, number: int = 0) -> None:
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a site that just stopped is no obstacle
        try:
            self._socket.bind((LOOPBACK, number))
        except OSError as error:
            self._socket.close()
            cause = "is in use by another program" if error.errno == errno.EADDRINUSE else "is closed to this user"
            raise LaunchError(f"Port {number} {cause}. Choose another with --port.") from error
        self.number: int = self._socket.getsockname()[1]

    def release(self) -> int:
        self._socket.close()
        return self.number
