"""Voice embeddings. The server keeps them in a session's memory only."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from sidecue_models.files.cache import loading
from sidecue_models.files.wheels import Wheel
from sidecue_models.hearing.acoustics import Array, mel_spectrum, pitches
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.reverberation import dryness
from sidecue_models.hearing.runtime import OnnxModel
from sidecue_models.hearing.segmentation import load_pyannote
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
PART_FRAMES = 160  # Resemblyzer was trained on 1.6 s at a time

Embedder = Callable[[Samples], Array]


@dataclass(frozen=True)
class Voice:
    embedding: Array  # of unit length
    seconds: float
    decibels: float  # of its louder moments, below full scale
    dryness: float = 0.0  # higher for a mouth that is near the microphone
    # Embedders learn to ignore the room, but within one session a seat tells people apart too.
    spectrum: Array | None = None  # the mean log power of each mel band, less that of all
    pitch: float | None = None  # the median, in semitones above 100 Hz


class VoiceEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        self.match = settings.voice_match
        with loading(f"the voice model {settings.voices or WHEEL.requirement}", "SIDECUE_VOICES"):
            self._embed = _pyannote(settings.voices) if settings.voices else _resemblyzer(settings)

    def voice(self, samples: Samples) -> Voice | None:
        """None when there is too little sound to tell anything."""
        return measure_voice(samples, self._embed)


def measure_voice(samples: Samples, embed: Embedder) -> Voice | None:
    if len(samples) < SHORTEST_SAMPLES or not samples.any():
        return None
    levelled = samples * (TRAINED_LEVEL / np.sqrt(np.mean(samples**2)))
    embedding = embed(levelled)
    length = np.linalg.norm(embedding)
    if not length > 0:  # NaN too
        return None
    power = np.mean(samples[: len(samples) // 400 * 400].reshape(-1, 400) ** 2, axis=1)
    mel, track = mel_spectrum(levelled), pitches(levelled)
    spectrum = np.log(mel[mel.sum(axis=1) >= np.median(mel.sum(axis=1))] + 1e-6).mean(axis=0)
    return Voice(
        embedding=embedding / length,
        seconds=len(samples) / RATE,
        decibels=float(10 * np.log10(np.percentile(power, 80) + 1e-12)),
        dryness=dryness(samples),
        spectrum=spectrum - spectrum.mean(),
        pitch=float(np.median(track)) if len(track) > 2 else None,
    )


def _pyannote(name: str) -> Embedder:
    import torch

    model = torch.inference_mode()(load_pyannote(name))
    return lambda samples: np.asarray(model(torch.from_numpy(samples)[None, None])[0])


def _resemblyzer(settings: ModelSettings) -> Embedder:
    model = OnnxModel.exported(WHEEL.requirement, settings.cache, partial(_export, settings))

    def embed(samples: Samples) -> Array:
        mel = mel_spectrum(samples)
        size = min(len(mel), PART_FRAMES)
        starts = np.linspace(0, len(mel) - size, 1 + (len(mel) - size + 79) // 100).astype(int)
        parts = model(np.stack([mel[at : at + size] for at in starts]))
        return np.asarray(parts.mean(axis=0))

    return embed


def _export(settings: ModelSettings, folder: Path) -> Path:
    path = WHEEL.unpacked(settings.cache) / "pretrained.pt"

    import torch

    from sidecue_models.files.exports import export

    class Resemblyzer(torch.nn.Module):
        """The network that its weights fit, which spares us its package's dependencies."""

        def __init__(self) -> None:
            super().__init__()
            self.lstm = torch.nn.LSTM(40, 256, num_layers=3, batch_first=True)
            self.linear = torch.nn.Linear(256, 256)

        def forward(self, mel: torch.Tensor) -> torch.Tensor:
            _, (hidden, _) = self.lstm(mel)
            return torch.nn.functional.normalize(self.linear(hidden[-1]).relu())

    network = Resemblyzer().eval()
    weights = torch.load(path, "cpu", weights_only=True)["model_state"]
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return export(network, [torch.zeros(1, PART_FRAMES, 40)], folder, varying=[[0, 1]])
