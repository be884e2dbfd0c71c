"""How near a voice is, by the room's echo. Raising one's voice does not change that."""

import numpy as np

from sidecue_models.hearing.acoustics import power_spectrum
from sidecue_models.hearing.audio_buffer import Samples

WINDOW, HOP = 256, 128
OCTAVES = [2, 8, 16, 32, 64]  # in bins of 62.5 Hz, up to what 8 kHz sound holds
LAG_FRAMES = 5  # 40 ms, in which a room's echo fades by only a few decibels
LOUD_WITHIN_DECIBELS = 6


def dryness(samples: Samples) -> float:
    """The decibels by which the sound falls at its sharpest stops. An echo fills those in."""
    power = np.add.reduceat(power_spectrum(samples, WINDOW, HOP).T, OCTAVES)[:-1]
    level = 10 * np.log10(power + 1e-10)  # (band, frame)
    before, after = level[:, :-LAG_FRAMES], level[:, LAG_FRAMES:]
    is_loud = before > np.percentile(level, 80, axis=1, keepdims=True) - LOUD_WITHIN_DECIBELS
    return float(np.percentile((before - after) * is_loud, 97, axis=1).mean())
