"""A device's capture clock, as far as the arrival of its sound tells it."""

from collections import deque
from typing import TypeVar

from pydantic import BaseModel

# The quickest arrival in this long sets the clock. So a stalled link shows as lag, while two
# clocks that drift apart over a day do not.
MEMORY_SECONDS = 30
SET_BACK_SECONDS = 1.0  # sound from this much earlier than the last means that the clock was reset
TIMES = ("time", "start", "end", "expires_at", "heard_until")

M = TypeVar("M", bound=BaseModel)


class CaptureClock:
    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()  # (wall time, offset), offsets rising

    def note(self, captured: float, wall: float) -> None:
        """Sound captured up to `captured` has arrived."""
        offset = wall - captured
        while self._offsets and self._offsets[-1][1] >= offset:
            self._offsets.pop()
        self._offsets.append((wall, offset))
        while self._offsets[0][0] < wall - MEMORY_SECONDS:
            self._offsets.popleft()

    def read(self, wall: float) -> float:
        return wall - self._offsets[0][1] if self._offsets else 0.0


def shifted(message: M, seconds: float) -> M:
    """The message on a clock that reads this much more."""
    if not seconds:
        return message
    times = {name: time for name in TIMES if (time := getattr(message, name, None)) is not None}
    moved = {name: max(0.0, round(time + seconds, 4)) for name, time in times.items()}
    return message.model_copy(update=moved)
