"""The classifiers' answers, and their pooling with the VLM's. Neither needs PyTorch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from sidecue_models.referent.prompt import Task
from sidecue_models.referent.sequence import GROUP_ANSWER

if TYPE_CHECKING:
    import torch

Scores = NDArray[np.float32]
# Each task has a classifier. In the corpora somebody who says nothing is seldom addressed, which
# must not be held against a wearer. So "quiet" answers whom a turn is for while they are unheard,
# if the speaker's head is seen. Without that, the speaker may be the wearer, not yet recognised.
Purpose = Task | Literal["quiet"]
LAYERS = ("first", "player", "second", "group")


def log_softmax(logits: Scores) -> Scores:
    return np.asarray(logits - np.logaddexp.reduce(logits))


def log_probabilities(logits: Scores, players: Sequence[int], group: bool = True) -> Scores:
    """Of each player and, if asked, last of the group, from the logits of every answer."""
    return log_softmax(logits[[*players, *[GROUP_ANSWER] * group]])


def as_tensor(scores: Scores) -> "torch.Tensor":
    """For training and evaluation, which alone load PyTorch."""
    import torch

    return torch.from_numpy(scores)


@dataclass(frozen=True)
class FrozenClassifier:
    """A fitted `Classifier`, which can only answer."""

    weights: Mapping[str, Scores]  # of each layer: (member, each input and then a bias, output)

    def frozen(self) -> "FrozenClassifier":
        return self

    def answer(self, signals: "torch.Tensor", group: bool) -> "torch.Tensor":
        return as_tensor(self.log_probabilities(signals.numpy(), group))

    def log_probabilities(self, signals: Scores, group: bool) -> Scores:
        """For one turn's (player, signal)."""

        def layer(name: str, *inputs: Scores) -> Scores:
            weights = self.weights[name]
            return np.asarray(np.concatenate(inputs, axis=-1) @ weights[:, :-1] + weights[:, -1:])

        signals = np.broadcast_to(signals, (len(self.weights["first"]), *signals.shape))
        own = layer("first", signals).clip(0)
        strongest = np.broadcast_to(own.max(axis=1, keepdims=True), own.shape)
        compared = layer("second", own, strongest).clip(0)
        players = layer("player", signals, compared).mean(axis=0)[:, 0]
        everyone = layer("group", signals, compared).mean()
        return log_softmax(np.append(players, everyone) if group else players)


class Pool(BaseModel, frozen=True):
    """Weights on two log probabilities. Fitting them on unseen turns calibrates the result."""

    vlm: FiniteFloat = 0.5
    classifier: FiniteFloat = 0.5
    group: FiniteFloat = 0  # added to the group's

    def pooled(self, vlm: Scores, classifier: Scores, group: bool) -> Scores:
        weighed = np.asarray(self.vlm * vlm + self.classifier * classifier, np.float32)
        weighed[-1] += self.group * group
        return log_softmax(weighed)

    def __call__(
        self, vlm: "torch.Tensor", classifier: "torch.Tensor", group: bool
    ) -> "torch.Tensor":
        return as_tensor(self.pooled(vlm.numpy(force=True), classifier.numpy(force=True), group))
