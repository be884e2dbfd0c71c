"""Plain measurements of a few seconds of sound: its spectrum, loudness and pitch."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from sidecue_models.hearing.audio_buffer import RATE, Samples

Array = NDArray[np.float32]

MEL_BANDS, MEL_WINDOW, MEL_HOP = 40, 400, 160
LOUDNESS_HOP = RATE // 50
LULL = 0.3  # of the level of the speech, or 10 dB under it
PITCH_WINDOW, PITCH_HOP = 640, 320
SHORTEST_PERIOD, LONGEST_PERIOD = RATE // 450, RATE // 65
VOICED = 0.45  # the autocorrelation at the period, against 1 for a pure tone
ENDING_FRAMES = 8  # of voiced sound, which is about the last syllable


def power_spectrum(samples: Samples, window: int, hop: int) -> Array:
    """(frame, bin), from Hann windows that are centred on every hop."""
    frames = sliding_window_view(np.pad(samples, window // 2, "reflect"), window)[::hop]
    return np.abs(fft.rfft(frames * np.hanning(window + 1)[:-1].astype(np.float32))) ** 2  # type: ignore[no-any-return]


def mel_spectrum(samples: Samples) -> Array:
    """(frame, band), in power."""
    return power_spectrum(samples, MEL_WINDOW, MEL_HOP) @ _mel_bank()


@cache
def _mel_bank() -> Array:
    from faster_whisper.feature_extractor import FeatureExtractor

    return np.asarray(FeatureExtractor.get_mel_filters(RATE, MEL_WINDOW, MEL_BANDS).T, np.float32)


def loudness(samples: Samples) -> Array:
    """The root mean square of each 20 ms."""
    frames = samples[: len(samples) // LOUDNESS_HOP * LOUDNESS_HOP].reshape(-1, LOUDNESS_HOP)
    return np.asarray(frames.std(axis=1), np.float32)


def lull_seconds(samples: Samples) -> float:
    """For how long, at its end, the sound has stayed far under its own level."""
    newest_first = loudness(samples[::-1])
    is_loud = newest_first >= LULL * np.sqrt(np.sum(newest_first**2) / max(len(newest_first), 1))
    return LOUDNESS_HOP / RATE * int(np.append(is_loud, True).argmax())


def pitches(samples: Samples) -> Array:
    """In semitones above 100 Hz, for the voiced frames only."""
    if len(samples) < PITCH_WINDOW:
        return np.zeros(0, np.float32)
    frames = sliding_window_view(samples, PITCH_WINDOW)[::PITCH_HOP]
    lags = fft.irfft(np.abs(fft.rfft(frames, 2 * PITCH_WINDOW)) ** 2)
    periods = SHORTEST_PERIOD + lags[:, SHORTEST_PERIOD:LONGEST_PERIOD].argmax(axis=1)
    energy, peak = lags[:, 0], lags[np.arange(len(lags)), periods]
    is_voiced = (peak > VOICED * energy) & (energy > 0.03 * energy.max())
    return np.asarray(12 * np.log2(RATE / periods[is_voiced] / 100), np.float32)


def final_rise(samples: Samples) -> float | None:
    """The semitones by which the last syllable lies above the rest, as it may in a question."""
    track = pitches(samples)
    if len(track) < 1.5 * ENDING_FRAMES:
        return None
    return float(np.median(track[-ENDING_FRAMES:]) - np.median(track[:-ENDING_FRAMES]))
