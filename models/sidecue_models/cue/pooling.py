"""Weighs the trees' log odds together with those of the two models that read the words."""

from typing import NamedTuple

from pydantic import BaseModel, FiniteFloat


class Odds(NamedTuple):
    """Each model's log odds for one question."""

    trees: float
    dialogue: float
    vlm: float | None  # it does not answer for speech that is under way


class Weights(BaseModel, frozen=True):
    trees: FiniteFloat = 1
    dialogue: FiniteFloat = 0
    vlm: FiniteFloat = 0
    bias: FiniteFloat = 0

    def __call__(self, odds: Odds) -> float:
        read = self.dialogue * odds.dialogue + self.vlm * (odds.vlm or 0)
        return self.trees * odds.trees + read + self.bias


class Pooling(BaseModel, frozen=True):
    """For one question. The weights are fitted on turns that no model had seen."""

    everyday: Weights
    with_vlm: Weights  # everyday talk too
    meeting: Weights  # there the VLM adds nothing

    def __call__(self, odds: Odds, meeting_share: float) -> float:
        everyday = self.everyday if odds.vlm is None else self.with_vlm
        return meeting_share * self.meeting(odds) + (1 - meeting_share) * everyday(odds)


class Poolings(BaseModel, frozen=True):
    for_wearer: Pooling
    waits: Pooling
