"""The wearer's voice print as one line of text, for their own device to keep."""

import base64
import hashlib

import numpy as np

from sidecue_models.errors import DataError
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.interfaces import SpeakerEmbedding
from sidecue_models.people.voice_space import FittedSpace, VoicePrint, VoiceSpace

MOST_CHARACTERS = 8192  # room for 1,500 axes
LARGEST_VALUE = 1e4  # along an axis of a fitted space, one person's speech has a variance of 1
DAMAGED = "The saved voice is damaged. Please enrol again."
FOREIGN = "The saved voice was made by another voice model. Please enrol again."


class SavedVoices:
    """A print is "fingerprint.point.checksum". It means nothing to another model or space."""

    def __init__(self, model: str, voices: SpeakerEmbedding, space: VoiceSpace) -> None:
        self._voices, self._space = voices, space
        arrays = (value for value in vars(space).values() if isinstance(value, np.ndarray))
        named = f"{model} {type(space).__name__}".encode()
        self._fingerprint = _digest(named + b"".join(array.tobytes() for array in arrays))

    def write(self, voice: VoicePrint) -> str:
        point = voice.point.astype("<f4").tobytes()
        return f"{self._fingerprint}.{base64.b64encode(point).decode()}.{_digest(point)}"

    def read(self, text: str) -> VoicePrint:
        """Raises DataError, with what to tell the wearer."""
        try:
            fingerprint, encoded, checksum = text[:MOST_CHARACTERS].split(".")
            point = np.frombuffer(base64.b64decode(encoded, validate=True), "<f4")
        except ValueError:
            raise DataError(DAMAGED) from None
        if fingerprint != self._fingerprint:
            raise DataError(FOREIGN)
        is_sound = len(point) == self._axes() and 1e-3 < np.abs(point).max() < LARGEST_VALUE
        if not is_sound or checksum != _digest(point.tobytes()):
            raise DataError(DAMAGED)
        return VoicePrint(point, 1.0)

    def _axes(self) -> int | None:
        if isinstance(self._space, FittedSpace):  # so that a hello waits for no model
            return len(self._space.spread)
        noise = np.random.default_rng(0).normal(0, 0.01, RATE // 2).astype(np.float32)
        voice = self._voices.voice(noise)
        return len(self._space.place(voice).point) if voice else None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
