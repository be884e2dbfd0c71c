"""The small fitted model on the measured signals, and how its answer is pooled with the VLM's."""

from typing import Literal

import torch
from pydantic import BaseModel, FiniteFloat
from torch import nn

from sidecue_models.referent.prompt import Task

MEMBERS, HIDDEN = 8, 32
# Each task has a classifier. In the corpora somebody who says nothing is seldom addressed, which
# must not be held against a wearer. So "quiet" answers whom a turn is for while they are unheard,
# if the speaker's head is seen. Without that, the speaker may be the wearer, not yet recognised.
Purpose = Task | Literal["quiet"]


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

    def _dropped(self, values: torch.Tensor) -> torch.Tensor:
        return nn.functional.dropout(values, 0.2, self.training)


class Pool(BaseModel, frozen=True):
    """Weights on two log probabilities. Fitting them on unseen turns calibrates the result."""

    vlm: FiniteFloat = 0.5
    classifier: FiniteFloat = 0.5
    group: FiniteFloat = 0  # added to the group's

    def __call__(self, vlm: torch.Tensor, classifier: torch.Tensor, group: bool) -> torch.Tensor:
        pooled = self.vlm * vlm + self.classifier * classifier
        pooled[-1] += self.group * group
        return pooled.log_softmax(dim=0)


def _linear(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    flat = torch.baddbmm(weights[:, -1:], values.flatten(1, 2), weights[:, :-1])
    return flat.reshape(*values.shape[:3], -1)
