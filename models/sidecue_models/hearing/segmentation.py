"""pyannote's segmentation model: who of up to three people speaks, moment by moment."""

import warnings
from contextlib import redirect_stdout
from importlib.resources import files
from io import StringIO
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from sidecue_models.files.cache import loading
from sidecue_models.hearing.tape import RATE, Samples
from sidecue_models.settings import ModelSettings

WINDOW_SAMPLES = 5 * RATE
STEP_SAMPLES = 270  # between two frames of the model's output


def load_pyannote(name: str) -> Any:
    # It warns about FFmpeg, which arrays do not need, and about the checkpoint's age.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
        from pyannote.audio import Model

        model = Model.from_pretrained(name)
    if model is None:
        raise OSError("the hub refused it; a gated model needs its terms accepted and HF_TOKEN set")
    return model.eval()


class Segmenter:
    def __init__(self, settings: ModelSettings) -> None:
        name = settings.segmentation or str(files("whisperx") / "assets" / "pytorch_model.bin")
        with loading(f"the segmentation model {name}", "SIDECUE_SEGMENTATION"):
            self._model = load_pyannote(name)
            from pyannote.audio.utils.powerset import Powerset

            task = self._model.specifications
            self._powerset = (
                Powerset(len(task.classes), task.powerset_max_classes) if task.powerset else None
            )
            if round(self._model.receptive_field.step * RATE) != STEP_SAMPLES:
                raise ValueError(f"its frames are not {STEP_SAMPLES} samples apart")

    @torch.inference_mode()
    def activity(self, window: Samples) -> NDArray[np.float32]:
        """(frame, speaker) from 0 to 1. The speakers' order differs from window to window."""
        scores = self._model(torch.from_numpy(window)[None, None])
        if self._powerset is not None:
            scores = self._powerset.to_multilabel(scores, soft=True)
        return np.asarray(scores[0])
