"""The messages that wait for a session's client."""

import asyncio
from collections import deque

from sidecue_backend.telemetry.metrics import DROPS
from sidecue_bridge.protocol import (
    End,
    Logging,
    People,
    Prompt,
    Recap,
    ServerMessage,
    Settings,
    Status,
)

SIZE = 256


class Outbox:
    def __init__(self) -> None:
        self._messages: deque[ServerMessage | End] = deque()
        self._changed = asyncio.Event()
        self._logging: Logging | None = None

    def post(self, message: ServerMessage | End) -> None:
        """Never waits. When full it gives up a picture or its marks, or else the oldest message."""
        if isinstance(message, Logging):
            self._logging = message
        if isinstance(message, Status):  # only the newest is true
            self._discard(Status)
        if len(self._messages) >= SIZE:
            spare = (m for m in self._messages if isinstance(m, People | Prompt))
            self._messages.remove(next(spare, self._messages[0]))
            DROPS.labels("message").inc()
        self._messages.append(message)
        self._changed.set()

    async def wait_for_room(self) -> None:
        """Half is kept free for the messages that cannot wait."""
        while len(self._messages) >= SIZE // 2:
            self._changed.clear()
            await self._changed.wait()

    async def take(self) -> ServerMessage | End:
        while not self._messages:
            self._changed.clear()
            await self._changed.wait()
        self._changed.set()
        return self._messages.popleft()

    def refresh(self) -> None:
        """For a new socket: drop what is out of date, and repeat that the log has stopped."""
        self._discard(Status, Settings, People, Recap)
        if self._logging and not self._logging.working:
            self._discard(Logging)
            self._messages.appendleft(self._logging)
        self._changed.set()

    def _discard(self, *kinds: type) -> None:
        self._messages = deque(m for m in self._messages if not isinstance(m, kinds))
