"""The web process alone, in a thread and on the test's own database, for tests that need pages but no worker."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from django.test import override_settings

from webapp.asgi import application


@contextmanager
def serving() -> Iterator[str]:
    """Gives its address, by name since security keys refuse an IP address.

    Playwright keeps an event loop in the test's thread, where Django then refuses queries: start Chromium last.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://localhost:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],))
        with override_settings(SITE_URL=url):
            thread.start()
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()
