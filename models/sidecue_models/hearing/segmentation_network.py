"""The segmenter in PyTorch, which is needed only to train it and to export it once."""

from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import conv1d, instance_norm, leaky_relu, max_pool1d

SINC_STRIDE = 10


class Segmentation(nn.Module):
    """The network that pyannote's weights fit. Its convolutions are never trained."""

    def __init__(self, pretrained: Mapping[str, Tensor]) -> None:
        super().__init__()
        self._pretrained = dict(pretrained)
        self.lstm = nn.LSTM(60, 128, 4, batch_first=True, bidirectional=True, dropout=0.1)
        self.linear = nn.ModuleList([nn.Linear(256, 128), nn.Linear(128, 128)])
        self.classifier = nn.Linear(128, 3)
        self.load_state_dict({name: pretrained[name] for name in self.state_dict()})

    def forward(self, windows: Tensor) -> Tensor:
        """From (window, 1, sample) to the activity of (window, frame, speaker)."""
        return self.log_odds(windows).sigmoid()

    def log_odds(self, windows: Tensor) -> Tensor:
        states = self.lstm(self._filtered(windows).transpose(1, 2))[0]
        for layer in self.linear:
            states = leaky_relu(layer(states))
        odds: Tensor = self.classifier(states)
        return odds

    def save(self, path: Path) -> None:
        """The adapter holds only what training changed."""
        weights = self.state_dict().items()
        save_file({name: (each - self._pretrained[name]).half() for name, each in weights}, path)

    def adapt(self, path: Path, strength: float = 1) -> None:
        changes = load_file(path).items()
        self.load_state_dict({n: self._pretrained[n] + strength * c.float() for n, c in changes})

    def _filtered(self, windows: Tensor) -> Tensor:
        scale, shift = self._layer("wav_norm1d")
        filters = self._pretrained["sincnet.conv1d.0.weight"]
        # The shift is far larger than the sound, which a GPU's short floats would lose beside it.
        offsets = shift * filters.sum((1, 2))
        states = conv1d(instance_norm(windows), scale * filters, offsets, SINC_STRIDE)
        for layer in range(3):
            states = conv1d(states, *self._layer(f"conv1d.{layer}")) if layer else states.abs()
            weight, bias = self._layer(f"norm1d.{layer}")
            states = leaky_relu(instance_norm(max_pool1d(states, 3), weight=weight, bias=bias))
        return states

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self._pretrained[f"sincnet.{name}.weight"], self._pretrained[f"sincnet.{name}.bias"]
