"""Compares voices in log odds, so that nothing after it depends on one embedder's scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file, save_file

from sidecue_models.hearing.acoustics import MEL_BANDS, Array
from sidecue_models.hearing.voices import Voice

LONGEST_SAMPLE_SECONDS = 5.0  # more of one breath says little more about its speaker
USUAL_PITCH = 8.0  # stands in for that of a whisper, which has none


@dataclass(frozen=True)
class VoicePrint:
    """A point in a voice space, and the seconds of speech whose mean it is."""

    point: Array
    seconds: float

    @classmethod
    def mean(cls, prints: Sequence["VoicePrint"]) -> "VoicePrint":
        seconds = np.array([each.seconds for each in prints], np.float32)
        point = seconds @ np.array([each.point for each in prints]) / seconds.sum()
        return cls(point, float(seconds.sum()))


class VoiceSpace(Protocol):
    def place(self, voice: Voice) -> VoicePrint: ...

    def log_odds(self, a: VoicePrint, b: VoicePrint) -> float:
        """That they are one voice, and not two in the same room."""


@dataclass(frozen=True)
class FittedSpace:
    """Probabilistic linear discriminant analysis, for one embedder. Along each of its axes, a
    second of one person's speech has a variance of 1, and people in one room have `spread`."""

    offset: Array  # (2, input): the mean, and the shift that short samples show
    projection: Array  # (input, axis)
    spread: Array  # (axis,)
    drift: Array  # (1,): the variance within one person that no length of speech removes

    @classmethod
    def load(cls, path: Path) -> "FittedSpace":
        arrays: dict[str, Any] = load_file(path)
        return cls(**arrays)

    def save(self, path: Path) -> None:
        save_file({k: np.ascontiguousarray(v, np.float32) for k, v in vars(self).items()}, path)

    def place(self, voice: Voice) -> VoicePrint:
        seconds = min(voice.seconds, LONGEST_SAMPLE_SECONDS)
        centred = measurements(voice) - self.offset[0] - self.offset[1] * shortness(seconds)
        return VoicePrint((centred @ self.projection).astype(np.float32), seconds)

    def log_odds(self, a: VoicePrint, b: VoicePrint) -> float:
        # Only their difference is used, since the room moves all the voices in it alike.
        same = 1 / a.seconds + 1 / b.seconds + 2 * self.drift
        return float(log_odds((a.point - b.point) ** 2, same, self.spread))


@dataclass(frozen=True)
class CosineSpace:
    """For an embedder that no space was fitted to. It needs only its point of even odds."""

    match: float
    ALIKE = 5.5  # the log odds of two samples that are just the same, as in the fitted space

    def place(self, voice: Voice) -> VoicePrint:
        return VoicePrint(voice.embedding, min(voice.seconds, LONGEST_SAMPLE_SECONDS))

    def log_odds(self, a: VoicePrint, b: VoicePrint) -> float:
        cosine = a.point @ b.point / (np.linalg.norm(a.point) * np.linalg.norm(b.point))
        # A short sample falls some way from its own voice, and says less.
        expected = ((1 + 0.65 / (a.seconds + 0.2)) * (1 + 0.65 / (b.seconds + 0.2))) ** -0.5
        trust = min(1, a.seconds / 1.5, b.seconds / 1.5)
        above = (cosine / expected - self.match) / max(1 - self.match, 0.25)
        return float(self.ALIKE * trust * np.clip(above, -3, 1))


def log_odds(squares: Array, same: Array, spread: Array) -> Array:
    """From the squared differences along each axis, and their variance if the voice is the same."""
    other = same + 2 * spread
    return np.asarray(np.sum(np.log(other / same) - squares * (1 / same - 1 / other), axis=-1) / 2)


def measurements(voice: Voice) -> Array:
    spectrum = np.zeros(MEL_BANDS) if voice.spectrum is None else voice.spectrum
    pitch = USUAL_PITCH if voice.pitch is None else voice.pitch
    return np.concatenate([voice.embedding, spectrum, [pitch]], dtype=np.float32)


def shortness(seconds: float) -> float:
    return max(0.0, 1 / seconds - 1 / 1.6)
