"""Every model, loaded once. Sessions share them, and hold only their own state."""

import logging
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from sidecue_models.hearing.segmentation import WINDOW_SAMPLES, Segmenter
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.words import Recogniser
from sidecue_models.referent.frames import FRAME_SIZE
from sidecue_models.referent.judge import Judge
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.settings import ModelSettings


@dataclass(frozen=True)
class Stages:
    segmenter: Segmenter
    voices: VoiceEncoder
    recogniser: Recogniser
    referent: Referent
    detectors: Detectors

    @classmethod
    def load(cls, settings: ModelSettings) -> "Stages":
        """Fetch what is missing, load it all, and run each model once so that it is warm."""
        # Two threads on a busy machine are five times slower than one.
        torch.set_num_threads(1)
        # It advises upgrading the segmentation checkpoint, which is whisperx's to do.
        logging.getLogger("lightning.pytorch.utilities.migration.utils").disabled = True
        detectors = Detectors(settings)  # first, since a missing system library shows here
        try:
            stages = cls(
                Segmenter(settings),
                VoiceEncoder(settings),
                Recogniser(settings),
                Referent.load(settings, live=True),
                detectors,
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
        self.segmenter.activity(noise)
        self.voices.voice(noise)
        self.recogniser.words(noise, timed=True)
        frame = self.referent.backbone.encode(Image.new("RGB", FRAME_SIZE))
        Judge(self.referent).understand(Line(1, "Hello.", frames=(frame,)), [0])
