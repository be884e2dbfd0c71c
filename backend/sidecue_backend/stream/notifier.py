"""Keeps a session's observer informed, and keeps its faults from stopping the cues."""

import logging
import traceback
from collections import deque
from collections.abc import Callable, Iterable

from sidecue_backend.stream.observer import Ended, Noted, Observer, ObserverFactory, Opening
from sidecue_bridge.protocol import Bookmark, Logging

log = logging.getLogger(__name__)

STOPPED = Logging(working=False, message="The log has stopped. Cues go on.")


class Notifier:
    def __init__(self, tell_wearer: Callable[[Logging], None]) -> None:
        self._tell_wearer = tell_wearer
        self._observer: Observer | None = None
        self._bookmarks: deque[float] = deque(maxlen=256)
        self._has_failed = False

    def open(self, new_observer: ObserverFactory, opening: Opening) -> None:
        try:
            self._observer = new_observer(opening)
        except Exception as error:
            self._fail(error)

    def note(self, time: float, events: Iterable[Noted]) -> None:
        for event in events:
            if self._observer is None or self._is_repeat(time, event):
                continue
            try:
                self._observer.note(time, event)
            except Exception as error:
                self._fail(error)
            if isinstance(event, Ended):
                self._observer = None

    def _is_repeat(self, time: float, event: Noted) -> bool:
        """A client that reconnects sends again what may have been lost."""
        if not isinstance(event, Bookmark) or event.time is None:
            return False
        is_known = time in self._bookmarks
        self._bookmarks.append(time)
        return is_known

    def _fail(self, error: Exception) -> None:
        if not self._has_failed:
            log_failure("A session's observer failed", error)
            self._tell_wearer(STOPPED)
        self._has_failed = True


def log_failure(what: str, error: Exception) -> None:
    """Without the exception's message, which may quote what somebody said."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s with %s\n%s", what, type(error).__name__, frames.rstrip())
