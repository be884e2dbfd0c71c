"""Tells a microphone's samples from bytes that cannot be one's."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Fault = Literal["stuck", "not_pcm"]
MESSAGES: dict[Fault, str] = {
    "stuck": "The sound is unusable: the microphone is stuck on one value.",
    "not_pcm": "The sound is unusable: it is only loud noise. Audio must be raw 16-bit PCM.",
}
WINDOW_SECONDS = 0.5
WINDOWS: dict[Fault, int] = {"stuck": 4, "not_pcm": 2}  # in a row. A noise gate may hold one value
# Compressed sound, floats and swapped bytes all read as loud noise, in which a sample says nothing
# of later ones. Random bytes have a level of 0.58 of full scale and correlations of 0. Even lags
# would compare like parts of wider samples, and the first the two channels of stereo floats.
LEAST_LEVEL, MOST_CORRELATION, LAGS = 0.25, 0.1, (3, 5, 7, 9)
# At a high bit rate, MP3 fills its frames with alternating bits, and these runs do correlate.
# A microphone gives either value less than once in 10,000 samples.
PADDING, MOST_PADDING = (0x5555, ~0x5555), 0.01


class SoundCheck:
    def __init__(self, rate: int) -> None:
        self.fault: Fault | None = None
        self._size = round(rate * WINDOW_SECONDS)
        self._rest: NDArray[np.int16] | None = None
        self._suspected: Fault | None = None
        self._windows = 0

    def note(self, frames: NDArray[np.int16]) -> None:
        """(frame, channel)"""
        held = frames if self._rest is None else np.concatenate([self._rest, frames])
        while len(held) >= self._size:
            found, held = _fault_of(held[: self._size]), held[self._size :]
            self._windows = self._windows + 1 if found == self._suspected else 1
            self._suspected = found
            self.fault = found if found and self._windows >= WINDOWS[found] else None
        self._rest = held


def _fault_of(window: NDArray[np.int16]) -> Fault | None:
    if (window == window[0]).all():
        return "stuck" if window[0].any() else None  # zeros are told as "no sound"
    if np.isin(window, PADDING).mean() > MOST_PADDING:
        return "not_pcm"
    waves = (window - window.mean(axis=0)) / 32768
    power = np.mean(waves**2, axis=0)
    product = np.max([abs(np.mean(waves[lag:] * waves[:-lag], axis=0)) for lag in LAGS], axis=0)
    is_noise = (power > LEAST_LEVEL**2) & (product < MOST_CORRELATION * power)
    return "not_pcm" if is_noise.any() else None  # in any channel
