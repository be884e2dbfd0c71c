"""Mixes channels to one, so that a channel which is wired backwards cannot cancel the others."""

import numpy as np
from numpy.typing import NDArray

# A channel is turned over once adding it to the first has cost more than half of their energy.
# Two microphones apart in a room come nowhere near that; an inverted copy costs all of it.
MOST_CANCELLED = 0.5
LEAST_ENERGY = 1e6  # in 16-bit units squared, so that a few faint samples decide nothing


class Downmix:
    """The result does not depend on where the sound is cut."""

    def __init__(self, channels: int) -> None:
        self._agreement = np.full((1, channels), LEAST_ENERGY)

    def mix(self, frames: NDArray[np.int16]) -> NDArray[np.float32]:
        """(frame, channel) to (frame,), on the same scale."""
        if frames.shape[1] == 1:
            return frames[:, 0].astype(np.float32)
        each = frames.astype(np.float64)
        first = each[:, :1]
        steps = 2 * first * each + MOST_CANCELLED * (first**2 + each**2)
        agreement = np.cumsum(np.concatenate([self._agreement, steps]), axis=0)
        self._agreement = agreement[-1:].copy()
        mixed: NDArray[np.float32] = np.where(agreement[1:] < 0, -each, each).mean(1, np.float32)
        return mixed
