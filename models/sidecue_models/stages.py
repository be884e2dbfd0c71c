"""Every model, loaded once. Sessions share them, and hold only their own state."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from sidecue_models.cue.model import CueModel
from sidecue_models.hearing.interfaces import Recognition, Segmentation, SpeakerEmbedding
from sidecue_models.hearing.segmentation import WINDOW_SAMPLES, Segmenter
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.words import Recogniser
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.resolver import ReferentResolver
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.settings import ModelSettings
from sidecue_models.trace import Recorder

WARMING_SIZE = (64, 64)  # a frame of full size takes longer, and makes the next one no quicker


@dataclass(frozen=True)
class Stages:
    segmenter: Segmentation
    voices: SpeakerEmbedding
    recogniser: Recognition
    referent: Referent
    detectors: Detectors
    speakers: SpeakerModel | None = None  # by default the shipped one, on `voices.match`
    cue: CueModel | None = None  # without one, the policy has the referent model's answer alone
    recorder: Recorder | None = None  # it is given a session's trace
    voice_model: str = ""  # its name, unless it is the default. A saved voice suits only one

    @classmethod
    def load(cls, settings: ModelSettings) -> "Stages":
        """Fetch what is missing, load it all, and run each model once so that it is warm."""
        # NumPy's products here are small. A second thread would spin after each, for nothing.
        threadpool_limits(1, "blas")
        detectors = Detectors(settings)  # first, since a missing system library shows here
        try:
            stages = cls(
                Segmenter(settings),
                VoiceEncoder(settings),
                Recogniser(settings),
                Referent.for_listening(settings),
                detectors,
                SpeakerModel.load(settings.voice_match if settings.voices else None),
                CueModel.load(settings=settings),
                voice_model=settings.voices or "",
            )
            stages._warm_up()
        except BaseException:
            detectors.close()
            raise
        return stages

    def close(self) -> None:
        self.detectors.close()

    def _warm_up(self) -> None:
        noise = np.random.default_rng(0).normal(0, 0.01, WINDOW_SAMPLES).astype(np.float32)
        with ThreadPoolExecutor(1) as beside:
            referent = beside.submit(self._warm_referent)
            self.segmenter.activity(noise)
            self.voices.voice(noise)
            self.recogniser.words(noise, timed=True)
        referent.result()

    def _warm_referent(self) -> None:
        frame = self.referent.backbone.encode(Image.new("RGB", WARMING_SIZE))
        ReferentResolver(self.referent).understand(Line(1, "Hello.", frames=(frame,)), [0])
