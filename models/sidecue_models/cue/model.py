"""The cue model: boosted trees on a turn's context, pooled with the referent model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat
from scipy.special import expit, logit

from sidecue_models.cue.wording import Wording
from sidecue_models.events import Answer, Assessment, Moment
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees
from sidecue_models.people.players import WEARER, label


class Pooling(BaseModel, frozen=True):
    """Weights on log odds. Fitting them on turns that no model had seen calibrates the result."""

    trees: FiniteFloat = 1
    referent: FiniteFloat = 0  # the referent model's answer, of which the VLM's is a part
    vlm: FiniteFloat = 0
    bias: FiniteFloat = 0


@dataclass(frozen=True)
class Mixture:
    """The same evidence means less in a busy meeting than in a kitchen, so each has its own trees.
    The third set says how much the recent talk is like a meeting's."""

    everyday: Trees
    meeting: Trees
    is_meeting: Trees

    @classmethod
    def load(cls, folder: Path) -> "Mixture":
        return cls(*(Trees.load(folder / f"{part.name}.safetensors") for part in fields(cls)))

    def __call__(self, cases: Sequence[Features]) -> NDArray[np.float64]:
        """The log odds that each case is for the wearer."""
        share = expit(self.is_meeting(cases))
        return np.asarray(share * self.meeting(cases) + (1 - share) * self.everyday(cases))


@dataclass(frozen=True)
class CueModel:
    wording: Wording
    for_wearer: Mixture
    waits: Trees
    pooling: Pooling

    @classmethod
    def load(cls, folder: Path = FOLDER) -> "CueModel":
        return cls(
            Wording.load(folder / "wording.safetensors"),
            Mixture.load(folder),
            Trees.load(folder / "waits.safetensors"),
            Pooling.model_validate_json((folder / "pooling.json").read_bytes()),
        )

    def assess(self, features: Features, moment: Moment, answer: Answer | None) -> Assessment:
        """Speech that is under way has no answer from the referent model yet."""
        odds, weights = float(self.for_wearer([features])[0]), self.pooling
        if answer:
            referent, vlm = referent_odds(answer)
            odds = weights.trees * odds + weights.referent * referent + weights.vlm * vlm
            odds += weights.bias
        return Assessment(float(expit(odds)), float(expit(self.waits([features])[0])), moment)


def referent_odds(answer: Answer) -> list[float]:
    chances = [each.get(label(WEARER), 0.0) for each in (answer.to, answer.vlm)]
    return [float(odds) for odds in logit(np.clip(chances, 0.002, 0.998))]
