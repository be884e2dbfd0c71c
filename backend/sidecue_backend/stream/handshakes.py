"""The sockets that have yet to say hello. They need no token, so their number is limited."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sidecue_bridge.protocol import LIMITS, ProtocolError

MOST_SOCKETS = 32


class PendingHandshakes:
    """When it is full the oldest goes, so idle sockets cannot keep a wearer out."""

    def __init__(self) -> None:
        self._waiting: list[asyncio.Timeout] = []

    @asynccontextmanager
    async def wait(self) -> AsyncIterator[None]:
        if len(self._waiting) >= MOST_SOCKETS and not (oldest := self._waiting.pop(0)).expired():
            oldest.reschedule(0)
        self._waiting.append(patience := asyncio.timeout(LIMITS.hello_seconds))
        try:
            async with patience:
                yield
        except TimeoutError:
            if patience not in self._waiting:
                raise ProtocolError("busy", "Too many sockets have yet to say hello.") from None
            late = f"No hello came within {LIMITS.hello_seconds:g} seconds."
            raise ProtocolError("bad_hello", late) from None
        finally:
            if patience in self._waiting:
                self._waiting.remove(patience)
