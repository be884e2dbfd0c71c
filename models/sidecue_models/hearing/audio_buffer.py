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
        self._ring.put(np.arange(self.length, self.length + len(samples)), samples, mode="wrap")
        self.length += len(samples)

    def last(self, count: int) -> Samples:
        """Exactly `count` samples, with silence for the time before the first."""
        return self._ring[np.arange(self.length - count, self.length) % len(self._ring)]

    def between(self, start: float, end: float) -> Samples:
        """As much of the span as is still held."""
        oldest = max(0, self.length - len(self._ring))
        first, last = np.clip(
            np.round(np.subtract((start, end), self.start) * RATE).astype(int), oldest, self.length
        )
        return self._ring.take(np.arange(first, last), mode="wrap")
