"""What a socket has delivered and its session has not yet taken.

A ping is answered only once all that was sent before it has been read. So the socket is read ahead
of the models, however slow they are, for as far as a client may send.
"""

import asyncio

from sidecue_bridge.protocol import LIMITS

MOST_BYTES = 4 * LIMITS.ahead_bytes  # the rest is for clients that know of no such limit
LEAST_BYTES = 128  # what holding any message costs


class ReadAhead:
    def __init__(self) -> None:
        self.consumed_bytes = 0  # of media
        self._waiting: asyncio.Queue[str | bytes | Exception] = asyncio.Queue()
        self._held_bytes = 0
        self._taken = asyncio.Event()

    async def put(self, data: str | bytes) -> None:
        self._held_bytes += max(len(data), LEAST_BYTES)
        self._waiting.put_nowait(data)
        while self._held_bytes >= MOST_BYTES:
            self._taken.clear()
            await self._taken.wait()

    def close(self, reason: Exception) -> None:
        """It is raised once all that came before it has been taken."""
        self._waiting.put_nowait(reason)

    async def take(self) -> str | bytes:
        if isinstance(data := await self._waiting.get(), Exception):
            raise data
        self._held_bytes -= max(len(data), LEAST_BYTES)
        self.consumed_bytes += len(data) if isinstance(data, bytes) else 0
        self._taken.set()
        return data
