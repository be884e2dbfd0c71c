"""What hearing needs of each of its models. Another model is one class like these."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sidecue_models.hearing.audio_buffer import Samples
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.voices import Voice
from sidecue_models.hearing.words import Word


class Segmentation(Protocol):
    def activity(self, window: Samples) -> NDArray[np.float32]:
        """(frame, local speaker) from 0 to 1, for 5 s of sound, with a frame every 270 samples."""


class SpeakerEmbedding(Protocol):
    match: float  # the similarity at which two long samples are as likely one voice as two

    def voice(self, samples: Samples) -> Voice | None:
        """None when there is too little sound to tell anything."""


class Recognition(Protocol):
    def words(self, samples: Samples, timed: bool, names: WearerNames | None = None) -> list[Word]:
        """Unless `timed`, the words of a lone sentence need no times of their own.

        If it also has a parameter `draft`, that gets what it last made of the same speech.
        """
