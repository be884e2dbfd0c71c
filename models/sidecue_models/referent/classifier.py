"""The small model that is fitted on the measured signals."""

import torch
from torch import nn

from sidecue_models.referent.pooling import FrozenClassifier, Pool, Purpose

__all__ = ["Classifier", "Pool", "Purpose"]

MEMBERS, HIDDEN = 8, 32


class Classifier(nn.Module):
    """An ensemble that scores each player alike, so any number may be present in any order."""

    def __init__(self, signals: int) -> None:
        super().__init__()

        def weights(inputs: int, outputs: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(MEMBERS, inputs + 1, outputs) * 0.5 / inputs**0.5)

        self.first = weights(signals, HIDDEN)
        self.player = weights(signals + HIDDEN, 1)
        self.second = weights(2 * HIDDEN, HIDDEN)
        self.group = weights(signals + HIDDEN, 1)

    def forward(self, signals: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """(member, turn, each player and then the group) logits from (turn, player, signal)."""
        signals = signals.expand(MEMBERS, *signals.shape)
        own = self._dropped(_linear(signals, self.first).relu()) * present[..., None]
        strongest = own.amax(dim=2, keepdim=True).expand_as(own)
        compared = self._dropped(_linear(torch.cat([own, strongest], -1), self.second).relu())
        both = torch.cat([signals, compared], dim=-1)
        players = _linear(both, self.player)[..., 0].masked_fill(~present, -1e4)
        group = (_linear(both, self.group)[..., 0] * present).sum(-1) / present.sum(-1)
        return torch.cat([players, group[..., None]], dim=-1)

    @torch.no_grad()
    def answer(self, signals: torch.Tensor, group: bool) -> torch.Tensor:
        """Log probabilities for one turn's (player, signal)."""
        logits = self.forward(signals[None], torch.ones(1, len(signals), dtype=torch.bool))
        return logits.mean(dim=0)[0, : len(signals) + group].log_softmax(dim=0)

    @classmethod
    def thawed(cls, frozen: FrozenClassifier) -> "Classifier":
        classifier = cls(signals=frozen.weights["first"].shape[1] - 1)
        classifier.load_state_dict({name: torch.tensor(w) for name, w in frozen.weights.items()})
        return classifier.eval()

    def frozen(self) -> FrozenClassifier:
        return FrozenClassifier({name: w.numpy() for name, w in self.state_dict().items()})

    def _dropped(self, values: torch.Tensor) -> torch.Tensor:
        return nn.functional.dropout(values, 0.2, self.training)


def _linear(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    flat = torch.baddbmm(weights[:, -1:], values.flatten(1, 2), weights[:, :-1])
    return flat.reshape(*values.shape[:3], -1)
