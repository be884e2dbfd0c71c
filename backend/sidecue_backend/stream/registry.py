"""The sessions that a server holds. A session outlives its socket, so that it can be resumed."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from sidecue_backend.session.core import Session
from sidecue_backend.stream.admission import has_time, usable_cores
from sidecue_backend.stream.handshakes import PendingHandshakes
from sidecue_backend.stream.observer import Ending, ObserverFactory, Opening
from sidecue_backend.stream.runner import Runner
from sidecue_bridge.protocol import LIMITS, Configure, Hello, KeepWords, ProtocolError

Ousting = asyncio.Future[ProtocolError]  # given a result to send a socket away, with that error
QUIET_SECONDS = 5  # a live socket that has sent nothing for this long may well be dead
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
        self._places: dict[str, Entry] = {}  # by resume key
        self.handshakes = PendingHandshakes()

    def join(self, device: int, hello: Hello, ousting: Ousting) -> Entry:
        place = (
            self._start(device, hello) if hello.resume is None else self._places.get(hello.resume)
        )
        if place is None or place.device != device:
            raise ProtocolError("no_session", "That session has ended. Say hello without resume.")
        place.oust("replaced", "A newer connection has resumed this session.")
        if place.expiry:
            place.expiry.cancel()
        place.ousting, place.message_at = ousting, monotonic()
        if hello.resume is not None:
            place.runner.outbox.refresh()
        return place

    def leave(self, place: Entry, ousting: Ousting) -> None:
        """The socket that joined with `ousting` has gone."""
        if place.ousting is ousting and place.resume in self._places:
            place.ousting = None
            loop = asyncio.get_running_loop()
            place.expiry = loop.call_later(LIMITS.resume_seconds, self.close, place, "abandoned")

    def close(self, place: Entry, how: Ending) -> None:
        self._places.pop(place.resume, None)
        place.runner.note_end(how)
        place.work.cancel()
        if place.expiry:
            place.expiry.cancel()
        if how in FAREWELLS:
            place.oust(*FAREWELLS[how])

    def shut_down(self) -> None:
        """End every session, and tell its observer."""
        for place in list(self._places.values()):
            self.close(place, "shutdown")

    def _start(self, device: int, hello: Hello) -> Entry:
        wearer = self._wearer_of(device)
        for place in list(self._places.values()):
            if place.ousting is None and (place.device == device or place.work.done()):
                self.close(place, "abandoned")
        # A device that has lost its network leaves a socket that looks open for minutes.
        for place in list(self._places.values()):
            if place.device == device and place.is_quiet and self._lack_of_room(wearer):
                self.close(place, "abandoned")
        if reason := self._lack_of_room(wearer):
            raise ProtocolError("busy", reason)
        runner = Runner(self._new_session(hello), hello.pace)
        place = Entry(device, wearer, runner, asyncio.create_task(runner.run()))
        self._places[place.resume] = place
        if self._new_observer:
            runner.notifier.open(self._new_observer, self._opening(place, hello))
        return place

    def _lack_of_room(self, wearer: int) -> str | None:
        if len(self._places) >= self._most:
            return "The server has no room for another session. Try later."
        most = LIMITS.sessions_per_wearer
        if sum(place.wearer == wearer for place in self._places.values()) >= most:
            return f"A wearer may have {most} sessions at once. End one first."
        efforts = [place.runner.effort for place in self._places.values()]
        if not has_time([effort for effort in efforts if effort is not None], usable_cores()):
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
