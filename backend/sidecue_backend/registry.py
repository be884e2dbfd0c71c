"""The sessions that a server holds. A session outlives its socket, so that it can be resumed."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from sidecue_backend.runner import Runner
from sidecue_backend.session import Session
from sidecue_bridge.protocol import LIMITS, Hello, ProtocolError


@dataclass
class Place:
    device: int
    runner: Runner
    work: asyncio.Task[None]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    resume: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    ousted: asyncio.Event | None = None  # set to send its socket away; None while it has none
    expiry: asyncio.TimerHandle | None = None


class Registry:
    def __init__(self, new_session: Callable[[Hello], Session], most: int) -> None:
        self._new_session, self._most = new_session, most
        self._places: dict[str, Place] = {}  # by resume key

    def join(self, device: int, hello: Hello, ousted: asyncio.Event) -> Place:
        place = (
            self._start(device, hello) if hello.resume is None else self._places.get(hello.resume)
        )
        if place is None or place.device != device:
            raise ProtocolError("no_session", "That session has ended. Say hello without resume.")
        if place.ousted:
            place.ousted.set()
        if place.expiry:
            place.expiry.cancel()
        place.ousted = ousted
        return place

    def leave(self, place: Place, ousted: asyncio.Event) -> None:
        """The socket that joined with `ousted` has gone."""
        if place.ousted is ousted and place.resume in self._places:
            place.ousted = None
            loop = asyncio.get_running_loop()
            place.expiry = loop.call_later(LIMITS.resume_seconds, self.close, place)

    def close(self, place: Place) -> None:
        self._places.pop(place.resume, None)
        place.work.cancel()
        if place.expiry:
            place.expiry.cancel()

    def _start(self, device: int, hello: Hello) -> Place:
        for place in list(self._places.values()):
            if place.device == device and place.ousted is None:
                self.close(place)
        if len(self._places) >= self._most:
            raise ProtocolError("busy", "The server has no room for another session. Try later.")
        runner = Runner(self._new_session(hello), hello.pace)
        place = Place(device, runner, asyncio.create_task(runner.run()))
        self._places[place.resume] = place
        return place
