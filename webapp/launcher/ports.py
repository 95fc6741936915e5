"""Ports, on loopback unless another address is given."""

import errno
import socket

from webapp.launcher.errors import LaunchError

LOOPBACK = "127.0.0.1"


class Port:
    """A port held until its server starts, so that an address can be given out early. 0 takes any free one."""

    def __init__(self, number: int = 0, host: str = LOOPBACK) -> None:
        self._socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a site that just stopped is no obstacle
        try:
            self._socket.bind((host, number))
        except OSError as error:
            self._socket.close()
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise LaunchError(f"{host} is not an address of this machine. Choose another with --host.") from error
            cause = "is in use by another program" if error.errno == errno.EADDRINUSE else "is closed to this user"
            raise LaunchError(f"Port {number} {cause}. Choose another with --port.") from error
        self.number: int = self._socket.getsockname()[1]

    def release(self) -> int:
        self._socket.close()
        return self.number
