"""pyannote's segmentation model: who of up to three people speaks, moment by moment."""

import logging
import warnings
from contextlib import redirect_stdout
from functools import partial
from importlib.resources import files
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidecue_models.files.cache import loading
from sidecue_models.fitted import FOLDER
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.runtime import OnnxModel
from sidecue_models.settings import ModelSettings

WINDOW_SAMPLES, WINDOW_FRAMES, LANES = 5 * RATE, 293, 3
FIRST_FRAME_SAMPLES = 495  # from a window's start to the middle of its first frame
STEP_SAMPLES = 270  # between two frames of the model's output
ADAPTER = FOLDER / "segmenter.safetensors"
# The share of its changes that is applied. It learnt from simulated talk alone, and with more of it
# more real speech is missed. With less, more speech is lost in noise and in overlaps.
STRENGTH = 0.6


def load_pyannote(name: str) -> Any:
    # It advises upgrading the segmentation checkpoint, which is whisperx's to do.
    logging.getLogger("lightning.pytorch.utilities.migration.utils").disabled = True
    # It warns about FFmpeg, which arrays do not need, and about the checkpoint's age.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
        from pyannote.audio import Model

        model = Model.from_pretrained(name)
    if model is None:
        raise OSError("the hub refused it; a gated model needs its terms accepted and HF_TOKEN set")
    return model.eval()


def pretrained_checkpoint() -> str:
    return str(files("whisperx") / "assets" / "pytorch_model.bin")


def pretrained_weights() -> dict[str, Any]:
    """With the sinc filters worked out."""
    model = load_pyannote(pretrained_checkpoint())
    filters = model.sincnet.conv1d[0].filterbank.filters().detach()
    return {**model.state_dict(), "sincnet.conv1d.0.weight": filters}


class Segmenter:
    """The default model has our adapter. One that the settings name is used as it comes."""

    def __init__(self, settings: ModelSettings) -> None:
        name = settings.segmentation or str(ADAPTER)
        export = partial(_export, name) if settings.segmentation else _export_adapted
        variant = "" if settings.segmentation else str(STRENGTH)
        with loading(f"the segmentation model {name}", "SIDECUE_SEGMENTATION"):
            self._model = OnnxModel.exported(name, settings.cache, export, variant)

    def activity(self, window: Samples) -> NDArray[np.float32]:
        """(frame, speaker) from 0 to 1. The speakers' order differs from window to window."""
        return np.asarray(self._model(window[None, None])[0])


def _export_adapted(folder: Path) -> Path:
    from sidecue_models.hearing.segmentation_network import Segmentation

    network = Segmentation(pretrained_weights())
    network.adapt(ADAPTER, STRENGTH)
    return _exported(network, folder)


def _exported(network: Any, folder: Path) -> Path:
    import torch

    from sidecue_models.files.exports import export

    example = [torch.zeros(1, 1, WINDOW_SAMPLES)]
    return export(network.eval(), example, folder, varying=[[2]], int8=["LSTM"])


def _export(name: str, folder: Path) -> Path:
    import torch

    model = load_pyannote(name)
    if round(model.receptive_field.step * RATE) != STEP_SAMPLES:
        raise ValueError(f"its frames are not {STEP_SAMPLES} samples apart")

    class Segmentation(torch.nn.Module):
        def __init__(self) -> None:
            from pyannote.audio.utils.powerset import Powerset

            super().__init__()
            self.model, task = model, model.specifications
            self.powerset = (
                Powerset(len(task.classes), task.powerset_max_classes) if task.powerset else None
            )

        def forward(self, window: torch.Tensor) -> Any:
            scores = self.model(window)
            return scores if self.powerset is None else self.powerset.to_multilabel(scores, True)

    return _exported(Segmentation(), folder)
