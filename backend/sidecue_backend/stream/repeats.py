"""Finds the requests that a resumed client sends again, not knowing that they had arrived."""

from collections import deque

from sidecue_bridge.protocol import Control, Enrol, MergePlayers, TeachName

RECENT_SECONDS = 10.0  # of sound. A client repeats the last 2 s, and takes 4 s to find a link dead
MOST_KEPT = 16


class RepeatFilter:
    """Only for requests that end otherwise a second time. The wearer may mean any other twice."""

    def __init__(self) -> None:
        self._taken: deque[tuple[float, Control]] = deque(maxlen=MOST_KEPT)
        self._expected: list[Control] = []

    def resume(self, now: float, gets_lost_outcomes: bool) -> None:
        recent = [request for time, request in self._taken if now - time < RECENT_SECONDS]
        self._expected = recent if gets_lost_outcomes else []

    def sound(self) -> None:
        """A client sends its repeats before any sound."""
        self._expected = []

    def admits(self, request: Control, now: float) -> bool:
        if request in self._expected:
            self._expected.remove(request)
            return False
        is_reading = isinstance(request, Enrol) and request.sentence is not None
        if is_reading or isinstance(request, TeachName | MergePlayers):
            self._taken.append((now, request))
        return True
