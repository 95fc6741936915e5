"""A page sends a short message now and then. A socket that sends more is closed."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from webapp.body_limit import Receive, Send

MOST_LENGTH = 4096
MOST_MESSAGES = 200
WINDOW_S = 10.0
TOO_BIG, TOO_FAST = 1009, 1008


@dataclass(frozen=True)
class SocketLimits:
    app: Callable[..., Awaitable[None]]

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        heard_at = deque[float](maxlen=MOST_MESSAGES)
        is_closed = False

        async def send_while_open(message: Mapping[str, Any]) -> None:
            nonlocal is_closed
            if not is_closed:
                is_closed = message["type"] == "websocket.close"
                await send(message)

        async def receive_within_limits() -> Mapping[str, Any]:
            message = await receive()
            if message["type"] != "websocket.receive":
                return message
            now = time.monotonic()
            is_big = len(message.get("text") or message.get("bytes") or "") > MOST_LENGTH
            if not is_big and (len(heard_at) < MOST_MESSAGES or now - heard_at[0] > WINDOW_S):
                heard_at.append(now)
                return message
            code = TOO_BIG if is_big else TOO_FAST
            await send_while_open({"type": "websocket.close", "code": code})
            return {"type": "websocket.disconnect", "code": code}

        await self.app(scope, receive_within_limits, send_while_open)
