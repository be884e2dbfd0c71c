"""Voice embeddings. They live in a session's memory only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers.audio_utils import mel_filter_bank

from sidecue_models.files.cache import loading
from sidecue_models.files.wheels import Wheel
from sidecue_models.hearing.nearness import dryness
from sidecue_models.hearing.segmentation import load_pyannote
from sidecue_models.hearing.tape import RATE, Samples
from sidecue_models.settings import ModelSettings

WHEEL = Wheel(
    "Resemblyzer==0.1.4",
    {
        "resemblyzer/pretrained.pt": (
            "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
        )
    },
)
SHORTEST_SAMPLES = RATE // 4
TRAINED_LEVEL = 10 ** (-30 / 20)


@dataclass(frozen=True)
class Voice:
    embedding: NDArray[np.float32]  # of unit length
    seconds: float
    decibels: float  # of its louder moments, below full scale
    dryness: float = 0.0  # higher for a mouth that is near the microphone


class VoiceEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        self.match = settings.voice_match
        with loading(f"the voice model {settings.voices or WHEEL.requirement}", "SIDECUE_VOICES"):
            if settings.voices:
                self._model = load_pyannote(settings.voices)
            else:
                path = WHEEL.unpacked(settings.cache) / "pretrained.pt"
                self._model = _Resemblyzer(torch.load(path, "cpu", weights_only=True))

    @torch.inference_mode()
    def voice(self, samples: Samples) -> Voice | None:
        """None when there is too little sound to tell anything."""
        if len(samples) < SHORTEST_SAMPLES or not samples.any():
            return None
        levelled = samples * (TRAINED_LEVEL / np.sqrt(np.mean(samples**2)))
        embedding = self._model(torch.from_numpy(levelled)[None, None])[0].numpy()
        length = np.linalg.norm(embedding)
        if not length > 0:  # NaN too
            return None
        power = np.mean(samples[: len(samples) // 400 * 400].reshape(-1, 400) ** 2, axis=1)
        decibels = 10 * np.log10(np.percentile(power, 80) + 1e-12)
        return Voice(embedding / length, len(samples) / RATE, float(decibels), dryness(samples))


class _Resemblyzer(torch.nn.Module):
    """The network that Resemblyzer's weights fit, which spares us its package's dependencies."""

    PART_FRAMES = 160  # it was trained on 1.6 s at a time

    def __init__(self, checkpoint: dict[str, Any]) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(40, 256, num_layers=3, batch_first=True)
        self.linear = torch.nn.Linear(256, 256)
        self.load_state_dict({name: checkpoint["model_state"][name] for name in self.state_dict()})
        bank = mel_filter_bank(201, 40, 0, RATE / 2, RATE, norm="slaney", mel_scale="slaney")
        self._bank = torch.from_numpy(bank).float()

    def forward(self, sound: torch.Tensor) -> torch.Tensor:
        spectrum = sound[0, 0].stft(400, 160, window=torch.hann_window(400), return_complex=True)
        mel = spectrum.abs().square().T @ self._bank  # (frame, 40)
        size = min(len(mel), self.PART_FRAMES)
        starts = np.linspace(0, len(mel) - size, 1 + (len(mel) - size + 79) // 100).astype(int)
        _, (hidden, _) = self.lstm(torch.stack([mel[at : at + size] for at in starts]))
        parts = torch.nn.functional.normalize(self.linear(hidden[-1]).relu())
        return parts.mean(dim=0, keepdim=True)
