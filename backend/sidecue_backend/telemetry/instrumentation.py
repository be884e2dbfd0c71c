"""Feeds the metrics and the server's own log from outside a session, whose core has no clock."""

import logging
from collections.abc import Iterator
from time import perf_counter

from sidecue_backend.session.core import Input, Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.observer import Ended, Gap, Noted, Observer, ObserverFactory, Opening
from sidecue_backend.telemetry.metrics import CUES, ENDED, LAG, SESSIONS, STAGES, UNHEARD
from sidecue_bridge.protocol import Cue, Status
from sidecue_models.events import Event, Turn
from sidecue_models.seeing.sighting import Sighting

log = logging.getLogger(__name__)


class TimedSession(Session):
    def look(self, time: float, jpeg: bytes) -> Sighting:
        with STAGES.labels("frame").time():
            return super().look(time, jpeg)

    def follow(self, given: Input) -> Iterator[Event]:
        """What leads up to a turn counts as the turn's: its words, voice and referent."""
        spent, began = 0.0, perf_counter()
        for event in super().follow(given):
            spent += perf_counter() - began
            if isinstance(event, Turn):
                STAGES.labels("turn").observe(spent)
                spent = 0.0
            yield event
            began = perf_counter()
        if isinstance(given, Audio):
            STAGES.labels("sound").observe(spent + perf_counter() - began)


class Counted:
    """Counts what happens in a session, and passes it on to another observer."""

    def __init__(self, new_observer: ObserverFactory, opening: Opening) -> None:
        self._next: Observer = new_observer(opening)
        self._id, self._is_live = opening.session, opening.hello.pace == "live"
        SESSIONS.inc()
        log.info("A session began", extra={"fields": {"session": self._id}})

    def note(self, time: float, event: Noted) -> None:
        match event:
            case Status(state="listening" | "behind") if self._is_live:
                LAG.observe(event.lag)
            case Cue():
                CUES.inc()
            case Gap():
                UNHEARD.labels(event.cause).inc(max(0.0, event.end - event.start))
            case Ended():
                SESSIONS.dec()
                ENDED.labels(event.how).inc()
                fields = {"session": self._id, "how": event.how, "seconds": round(time, 1)}
                log.info("A session ended", extra={"fields": fields})
        self._next.note(time, event)
