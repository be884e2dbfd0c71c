"""Trees that correct the pooled odds, where there is video.

The first trees and the dialogue model both read the words, so the pooling must discount each. That
discounts the gaze too, which only the trees know of. These trees are fitted to what is left over.
"""

from dataclasses import dataclass

from sidecue_models.cue.dialogue import Gist
from sidecue_models.fitted.trees import Features, Trees

LEAST_ODDS = -3.0  # of the first trees; the many turns under it say little about a threshold
FEWEST_FRAMES = 3  # stills give a turn fewer


def is_corrected(features: Features, odds: float) -> bool:
    """Few of the turns that it learnt from have the wearer's name, so it leaves those alone."""
    has_video = features.get("frames", 0) >= FEWEST_FRAMES
    return has_video and odds > LEAST_ODDS and not features.get("names in remark")


def with_answers(features: Features, odds: float, gist: Gist) -> Features:
    """`odds` are the first trees' log odds."""
    return {**features, "trees": odds, "dialogue": gist.for_wearer, "dialogue waits": gist.waits}


@dataclass(frozen=True)
class Correction:
    trees: Trees

    def __call__(self, features: Features, odds: float, gist: Gist) -> float:
        """What to add to the log odds that an everyday turn is for the wearer."""
        if not is_corrected(features, odds):
            return 0.0
        return float(self.trees([with_answers(features, odds, gist)])[0])
