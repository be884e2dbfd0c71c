"""The cue model: boosted trees on a turn's context, pooled with the VLM's answer."""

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
    vlm: FiniteFloat = 0
    bias: FiniteFloat = 0

    def __call__(self, trees: float, vlm: float) -> float:
        return self.trees * trees + self.vlm * vlm + self.bias


class Poolings(BaseModel, frozen=True):
    for_wearer: Pooling
    waits: Pooling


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
        return self.mixed(cases, self.share(cases))

    def share(self, cases: Sequence[Features]) -> NDArray[np.float64]:
        """That the meeting's trees have in each case. They have never met the wearer's name."""
        is_nameless = [not case.get("names in remark") for case in cases]
        return np.asarray(expit(self.is_meeting(cases)) * is_nameless)

    def mixed(self, cases: Sequence[Features], share: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(share * self.meeting(cases) + (1 - share) * self.everyday(cases))


@dataclass(frozen=True)
class CueModel:
    wording: Wording
    for_wearer: Mixture
    waits: Trees
    pooling: Poolings

    @classmethod
    def load(cls, folder: Path = FOLDER) -> "CueModel":
        return cls(
            Wording.load(folder / "wording.safetensors"),
            Mixture.load(folder),
            Trees.load(folder / "waits.safetensors"),
            Poolings.model_validate_json((folder / "pooling.json").read_bytes()),
        )

    def assess(self, features: Features, moment: Moment, answer: Answer | None) -> Assessment:
        """Speech that is under way has no answer from the referent model yet. The pooling is
        calibrated for an adapter that has the traits, so any other leaves it to the trees."""
        share = self.for_wearer.share([features])
        odds = float(self.for_wearer.mixed([features], share)[0])
        waits = float(self.waits([features])[0])
        if answer and "nobody" in answer.traits:
            odds = self.pooling.for_wearer(odds, vlm_odds(answer, float(share[0])))
        if answer and "waits" in answer.traits:
            waits = self.pooling.waits(waits, answer.traits["waits"])
        return Assessment(float(expit(odds)), float(expit(waits)), moment)


def vlm_odds(answer: Answer, meeting_share: float) -> float:
    """That it is for somebody present, and of them for the wearer. In a meeting the VLM adds
    nothing to the trees, so there its odds are drawn to even."""
    chance = answer.vlm.get(label(WEARER), 0.0) * expit(-answer.traits["nobody"])
    return (1 - meeting_share) * float(logit(np.clip(chance, 0.002, 0.998)))
