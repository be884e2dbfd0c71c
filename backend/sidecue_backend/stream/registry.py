"""The sessions that a server holds. A session outlives its socket, so that it can be resumed."""

import asyncio
import math
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from sidecue_backend.session.core import Session
from sidecue_backend.stream.admission import usable_cores
from sidecue_backend.stream.handshakes import PendingHandshakes
from sidecue_backend.stream.load_shedding import LoadShedder
from sidecue_backend.stream.observer import Ending, ObserverFactory, Opening
from sidecue_backend.stream.repeats import RepeatFilter
from sidecue_backend.stream.runner import Runner
from sidecue_bridge.protocol import (
    LIMITS,
    NO_RESEND,
    Configure,
    Hello,
    KeepWords,
    ProtocolError,
)

Ousting = asyncio.Future[ProtocolError]  # given a result to send a socket away, with that error
QUIET_SECONDS = 5  # a live socket that has sent nothing for this long may well be dead
LINGER_SECONDS = 10  # for the last messages of a finished session, in case a cut has lost them
FAREWELLS = {
    "abandoned": ("replaced", "This device has started a newer session."),
    "revoked": ("revoked", "This device has been unpaired. Pair it again to go on."),
    "shutdown": ("restarting", "The server is stopping."),
}


@dataclass
class Entry:
    device: int
    wearer: int
    runner: Runner
    work: asyncio.Task[None]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    resume: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    ousting: Ousting | None = None  # None while it has no socket
    expiry: asyncio.TimerHandle | None = None
    set_back: float = 0.0  # how far the client's clock has jumped back; the session's never does
    message_at: float = field(default_factory=monotonic)
    resumed_at: float = -math.inf  # when the socket that last resumed it was opened
    is_numbered: bool = False  # its client can ask for messages again
    repeats: RepeatFilter = field(default_factory=RepeatFilter)

    @property
    def is_quiet(self) -> bool:
        return self.runner.is_live and monotonic() - self.message_at > QUIET_SECONDS

    def oust(self, code: str, message: str) -> None:
        if self.ousting and not self.ousting.done():
            self.ousting.set_result(ProtocolError(code, message))


class Registry:
    """Its methods are for the event loop's thread."""

    def __init__(
        self,
        new_session: Callable[[Hello], Session],
        most: int,
        new_observer: ObserverFactory | None = None,
        wearer_of: Callable[[int], int] = lambda device: device,
    ) -> None:
        self._wearer_of = wearer_of
        self._new_session, self._most, self._new_observer = new_session, most, new_observer
        self._entries: dict[str, Entry] = {}  # by resume key
        self._finished: dict[str, Entry] = {}  # which linger, and take no place
        self._shedder = LoadShedder(usable_cores())
        self.handshakes = PendingHandshakes()

    def join(
        self, device: int, hello: Hello, ousting: Ousting, opened_at: float | None = None
    ) -> Entry:
        """`opened_at` is when the socket was opened, by the steady clock."""
        key, replaced = hello.resume, "A newer connection has resumed this session."
        place = self._start(device, hello) if key is None else self._find(key, hello.last_seq)
        if place is None or place.device != device:
            raise ProtocolError("no_session", "That session has ended. Say hello without resume.")
        if key is not None:
            opened_at = monotonic() if opened_at is None else opened_at
            if opened_at < place.resumed_at:  # a slow hello, which its client has given up on
                raise ProtocolError("replaced", replaced)
            place.resumed_at = opened_at
            place.oust("replaced", replaced)
            place.runner.resume(hello.last_seq)
            place.repeats.resume(place.runner.received_until, hello.last_seq)
        if place.expiry:
            place.expiry.cancel()
        place.ousting, place.message_at = ousting, monotonic()
        place.is_numbered = hello.last_seq is not None
        return place

    def leave(self, place: Entry, ousting: Ousting) -> None:
        """The socket that joined with `ousting` has gone."""
        if place.ousting is ousting and place.resume in self._entries:
            place.ousting = None
            loop = asyncio.get_running_loop()
            place.expiry = loop.call_later(LIMITS.resume_seconds, self.close, place, "abandoned")

    def close(self, place: Entry, how: Ending) -> None:
        was_held = self._entries.pop(place.resume, None) is not None
        if was_held and how == "finished" and place.is_numbered:
            self._linger(place)
        place.runner.note_end(how)
        place.work.cancel()
        if place.expiry:
            place.expiry.cancel()
        if how in FAREWELLS:
            place.oust(*FAREWELLS[how])

    def shut_down(self) -> None:
        """End every session, and tell its observer."""
        for place in list(self._entries.values()):
            self.close(place, "shutdown")

    def _find(self, key: str, last_seq: int | None) -> Entry | None:
        if (finished := self._finished.get(key)) and last_seq is not None:
            return finished if last_seq < NO_RESEND else None
        return self._entries.get(key)

    def _linger(self, entry: Entry) -> None:
        if len(self._finished) >= self._most:
            del self._finished[next(iter(self._finished))]
        self._finished[entry.resume] = entry
        loop = asyncio.get_running_loop()
        loop.call_later(LINGER_SECONDS, self._finished.pop, entry.resume, None)

    def _start(self, device: int, hello: Hello) -> Entry:
        wearer = self._wearer_of(device)
        for place in list(self._entries.values()):
            if place.ousting is None and (place.device == device or place.work.done()):
                self.close(place, "abandoned")
        # A device that has lost its network leaves a socket that looks open for minutes.
        for place in list(self._entries.values()):
            if place.device == device and place.is_quiet and self._lack_of_room(wearer):
                self.close(place, "abandoned")
        if reason := self._lack_of_room(wearer):
            raise ProtocolError("busy", reason)
        runner = Runner(self._new_session(hello), hello.pace, self._shedder)
        place = Entry(device, wearer, runner, asyncio.create_task(runner.run()))
        self._entries[place.resume] = place
        if self._new_observer:
            runner.notifier.open(self._new_observer, self._opening(place, hello))
        return place

    def _lack_of_room(self, wearer: int) -> str | None:
        if len(self._entries) >= self._most:
            return "The server has no room for another session. Try later."
        most = LIMITS.sessions_per_wearer
        if sum(place.wearer == wearer for place in self._entries.values()) >= most:
            return f"A wearer may have {most} sessions at once. End one first."
        if not self._shedder.admits_session():
            return "The server is too busy to give your cues in time. Try later."
        return None

    def _opening(self, place: Entry, hello: Hello) -> Opening:
        loop, runner = asyncio.get_running_loop(), place.runner

        def soon(job: Callable[[], None]) -> None:
            with suppress(RuntimeError):  # the loop has closed, and the session with it
                loop.call_soon_threadsafe(job)

        return Opening(
            place.id,
            place.device,
            hello,
            post=lambda message: soon(lambda: runner.post(message)),
            configure=lambda wearer: soon(lambda: runner.act(Configure(wearer=wearer))),
            revoke=lambda: soon(lambda: self.close(place, "revoked")),
            stop_words=lambda: soon(lambda: runner.act(KeepWords(keep=False))),
        )
