"""The cue model: boosted trees on a turn's context, pooled with what its words suggest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from sidecue_models.cue.dialogue import DialogueModel, Gist
from sidecue_models.cue.passage import Passage
from sidecue_models.cue.pooling import Odds, Poolings
from sidecue_models.cue.wording import Wording
from sidecue_models.events import Answer, Assessment, Moment
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees
from sidecue_models.people.players import WEARER, label
from sidecue_models.settings import ModelSettings

# In log odds. Reading the words takes time, so they are left unread if even models that were 99 in
# 100 sure of them would leave a turn under the threshold of every sensitivity.
SURE, HOPELESS = 4.6, -1.1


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
    dialogue: Callable[[Passage], Gist]
    pooling: Poolings

    @classmethod
    def load(cls, folder: Path = FOLDER, settings: ModelSettings | None = None) -> "CueModel":
        return cls(
            Wording.load(folder / "wording.safetensors"),
            Mixture.load(folder),
            Trees.load(folder / "waits.safetensors"),
            DialogueModel(settings or ModelSettings(), folder / "dialogue.safetensors"),
            Poolings.model_validate_json((folder / "pooling.json").read_bytes()),
        )

    def assess(
        self, features: Features, moment: Moment, answer: Answer | None, passage: Passage
    ) -> Assessment:
        share = self.for_wearer.share([features])
        odds = float(self.for_wearer.mixed([features], share)[0])
        waits = float(self.waits([features])[0])
        at_best = self.pooling.for_wearer(Odds(odds, SURE, SURE if answer else None), share[0])
        gist = self.dialogue(passage) if at_best > HOPELESS else Gist(odds, waits)
        whom, waiting = to_pool(odds, waits, gist, answer)
        odds, waits = self.pooling.for_wearer(whom, share[0]), self.pooling.waits(waiting, share[0])
        return Assessment(float(expit(odds)), float(expit(waits)), moment)


def to_pool(odds: float, waits: float, gist: Gist, answer: Answer | None) -> tuple[Odds, Odds]:
    """For the two questions, given the trees' log odds. The pooling is calibrated for an adapter
    that has the traits, so any other has no say."""
    traits = answer.traits if answer else {}
    vlm = vlm_odds(answer) if answer and "nobody" in traits else None
    return Odds(odds, gist.for_wearer, vlm), Odds(waits, gist.waits, traits.get("waits"))


def vlm_odds(answer: Answer) -> float:
    """That it is for somebody present, and of them for the wearer."""
    chance = answer.vlm.get(label(WEARER), 0.0) * expit(-answer.traits["nobody"])
    return float(logit(np.clip(chance, 0.002, 0.998)))
