"""Makes recordings of readers sound more like people who talk at one table.

Each reader had a microphone of their own, and kept one tone. A model that is fitted on them as they
are learns to tell microphones apart, and takes a person who laughs or turns away for somebody else.
"""

from collections.abc import Mapping

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import fft
from scipy.ndimage import gaussian_filter1d
from scipy.signal import welch

from sidecue_models.hearing.audio_buffer import RATE, Samples

BANDS = np.linspace(0, 1, 64)  # on the mel scale. A curve has decibels for each
EVENED = 0.8  # of a reader's average spectrum is taken for their microphone's, and removed
MICROPHONE_DB, TURNING_DB, LEVEL_DB = 3.0, 1.5, 2.5
# A raised voice is higher, brighter and louder at once. These are for one standard deviation.
RAISED_SEMITONES, RAISED_CURVE = 1.6, 2 + 4.5 * np.minimum(BANDS, 0.6)
SHORTEST_PITCHED = RATE // 5


def through_one_microphone(
    speech: Mapping[str, Samples], rng: np.random.Generator
) -> dict[str, Samples]:
    spectra = {role: _spectrum(sound) for role, sound in speech.items()}
    shared = np.mean([*spectra.values()], axis=0) + _any_curve(rng, MICROPHONE_DB)
    return {
        role: _filtered(sound, np.clip(EVENED * (shared - spectra[role]), -20, 20))
        for role, sound in speech.items()
    }


def in_any_tone(remark: Samples, rng: np.random.Generator, liveliness: float = 1) -> Samples:
    """With a voice that is raised or lowered, and a head that is turned some way."""
    raised, level = liveliness * rng.normal(0, (1, LEVEL_DB))
    if len(remark) >= SHORTEST_PITCHED:
        remark = _pitched(remark, RAISED_SEMITONES * raised)
    remark = _filtered(remark, raised * RAISED_CURVE + _any_curve(rng, liveliness * TURNING_DB))
    return remark * np.float32(10 ** ((raised * RAISED_CURVE[0] + level) / 20))


def _on_mel_scale(hertz: np.ndarray) -> np.ndarray:
    return np.log1p(hertz / 700) / np.log1p(RATE / 2 / 700)


def _spectrum(sound: Samples) -> np.ndarray:
    hertz, power = welch(sound, RATE, nperseg=512)
    decibels = np.interp(BANDS, _on_mel_scale(hertz), 10 * np.log10(power + 1e-12))
    return gaussian_filter1d(decibels, 4, mode="nearest")


def _any_curve(rng: np.random.Generator, decibels: float) -> np.ndarray:
    return decibels * sum(rng.normal() * np.cos(np.pi * k * BANDS) / k for k in range(1, 7))


def _filtered(sound: Samples, curve: np.ndarray) -> Samples:
    """At the level that it had."""
    size = fft.next_fast_len(len(sound) + 256)
    gains = 10 ** (np.interp(_on_mel_scale(fft.rfftfreq(size, 1 / RATE)), BANDS, curve) / 20)
    made = fft.irfft(fft.rfft(sound, size) * gains, size)[: len(sound)]
    return (made * sound.std() / (made.std() + 1e-12)).astype(np.float32)


def _pitched(sound: Samples, semitones: float) -> Samples:
    """By overlap and add, which leaves the shape of the vocal tract as it is."""
    edit = call(parselmouth.Sound(sound.astype(float), RATE), "To Manipulation", 0.01, 70, 500)
    tier = call(edit, "Extract pitch tier")
    call(tier, "Multiply frequencies", 0, len(sound) / RATE, 2 ** (semitones / 12))
    call([tier, edit], "Replace pitch tier")
    return call(edit, "Get resynthesis (overlap-add)").values[0].astype(np.float32)
