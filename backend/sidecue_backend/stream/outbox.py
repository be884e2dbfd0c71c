"""The messages that wait for a session's client, and those that a cut link may have lost."""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from sidecue_backend.telemetry.metrics import DROPS
from sidecue_bridge.protocol import (
    Caption,
    Cue,
    End,
    Logging,
    Merge,
    People,
    Prompt,
    Recap,
    ServerMessage,
    Settings,
    Speaking,
    Status,
)

SIZE = 256  # messages that wait, and as many again that have been sent
OUTDATED_BY_A_CUT = (Status, Settings, People, Recap, Speaking, Caption)
UNNUMBERED = (*OUTDATED_BY_A_CUT, Prompt)  # a prompt's picture is too large to keep


class Numbered(NamedTuple):
    seq: int | None  # None for a message that is never sent again
    message: ServerMessage | End


class Outbox:
    """Numbers rise from the oldest sent message to the newest waiting one, and never change."""

    def __init__(self) -> None:
        self.last_seq = 0  # of the newest message that the client has, unless its link was cut
        self._waiting: deque[Numbered] = deque()
        self._sent: deque[tuple[int, ServerMessage | End]] = deque(maxlen=SIZE)
        self._numbers = count(1)
        self._changed = asyncio.Event()
        self._logging: Logging | None = None

    def post(self, message: ServerMessage | End) -> None:
        """Never waits. When it is full, the oldest of the least needed messages is given up."""
        if isinstance(message, Logging):
            self._logging = message
        if isinstance(message, Status | Speaking):  # only the newest is true
            self._discard(type(message))
        if len(self._waiting) >= SIZE:
            self._waiting.remove(min(self._waiting, key=_need))
            DROPS.labels("message").inc()
        seq = None if isinstance(message, UNNUMBERED) else next(self._numbers)
        self._waiting.append(Numbered(seq, message))
        self._changed.set()

    async def wait_for_room(self) -> None:
        """Half is kept free for the messages that cannot wait."""
        await self._until(lambda: len(self._waiting) < SIZE // 2)

    async def wait_for_message(self) -> None:
        await self._until(lambda: bool(self._waiting))

    def pop(self, is_stale: Callable[[Cue], bool] = lambda cue: False) -> Numbered | None:
        """The next message to send, if there is one."""
        self._changed.set()
        while self._waiting:
            seq, message = numbered = self._waiting.popleft()
            if isinstance(message, Cue) and is_stale(message):
                DROPS.labels("cue").inc()
                continue
            if seq is not None:
                self._sent.append((seq, message))
                self.last_seq = seq
            return numbered
        return None

    async def take(
        self, is_stale: Callable[[Cue], bool] = lambda cue: False
    ) -> ServerMessage | End:
        while not (numbered := self.pop(is_stale)):
            await self.wait_for_message()
        return numbered.message

    def refresh(self, last_seq: int | None = None) -> None:
        """For a new socket: queue again what came after `last_seq`, and drop what is out of date.

        A log that has stopped is reported again.
        """
        if last_seq is not None:
            self.last_seq = min(self.last_seq, last_seq)
            while self._sent and self._sent[-1][0] > last_seq:
                self._waiting.appendleft(Numbered(*self._sent.pop()))
        self._discard(*OUTDATED_BY_A_CUT)
        if self._logging and not self._logging.working:
            self._discard(Logging)
            self._waiting.appendleft(Numbered(None, self._logging))
        self._changed.set()

    def _discard(self, *kinds: type) -> None:
        self._waiting = deque(n for n in self._waiting if not isinstance(n.message, kinds))

    async def _until(self, is_so: Callable[[], bool]) -> None:
        while not is_so():
            self._changed.clear()
            await self._changed.wait()


def _need(numbered: Numbered) -> int:
    if isinstance(numbered.message, People | Prompt | Caption):
        return 0
    return 2 if isinstance(numbered.message, Cue | Merge | Logging | End) else 1
