"""The web process: pages and the API over HTTP, and live updates over WebSockets."""

import gc
import os
import warnings
from importlib import import_module

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
# WhiteNoise sends its small files from a synchronous iterator.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
_django = get_asgi_application()

# Models can be imported only once Django is set up.
from webapp.annotations import sockets as annotations  # noqa: E402
from webapp.body_limit import BodyLimit  # noqa: E402
from webapp.guard.socket_limits import SocketLimits  # noqa: E402
from webapp.incidents import sockets as incidents  # noqa: E402
from webapp.watching import sockets as watching  # noqa: E402

_sockets = CookieMiddleware(URLRouter([*incidents.routes, *annotations.routes, *watching.routes]))
application = ProtocolTypeRouter({"http": BodyLimit(_django), "websocket": SocketLimits(_sockets)})

# The first request need not wait for the imports, and no later one for a full collection to walk through them.
import_module("webapp.urls")
gc.freeze()
