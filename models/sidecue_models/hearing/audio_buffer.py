"""The last half minute of a session's sound, on the client's clock."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
KEPT_SECONDS = 30


class AudioBuffer:
    def __init__(self, start: float) -> None:
        self.start = start
        self.length = 0  # samples ever appended
        self._ring = np.zeros(KEPT_SECONDS * RATE, np.float32)

    @property
    def end(self) -> float:
        return self.start + self.length / RATE

    def append(self, samples: Samples) -> None:
        first = self.length % len(self._ring)  # wrapping takes a step for each lap of an index
        self._ring.put(np.arange(first, first + len(samples)), samples, mode="wrap")
        self.length += len(samples)

    def last(self, count: int) -> Samples:
        """Exactly `count` samples, with silence for the time before the first."""
        return self._span(self.length - count, self.length)

    def between(self, start: float, end: float) -> Samples:
        """As much of the span as is still held."""
        oldest = max(0, self.length - len(self._ring))
        first, last = np.clip(
            np.round(np.subtract((start, end), self.start) * RATE).astype(int), oldest, self.length
        )
        return self._span(first, max(first, last))

    def _span(self, first: int, last: int) -> Samples:
        start = first % len(self._ring)
        head = self._ring[start : start + last - first]
        return np.concatenate([head, self._ring[: last - first - len(head)]])
