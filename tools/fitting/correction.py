"""Fits the trees that correct the pooled odds, and prints what they gain on scripts left out.

    python -m tools.fitting.correction

Run it after `tools.fitting.pooling`. It needs scripts that neither the first trees nor the dialogue
model have read, because their errors are what it learns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import lightgbm
import numpy as np
from scipy.special import expit
from tools.fitting import signs
from tools.fitting.boosting import boost
from tools.fitting.cue import log_odds, with_and_without_camera
from tools.fitting.playing import Played, play, score
from tools.scenes.folds import FOLDS
from tools.scenes.takes import recorded

from sidecue_models.cue.correction import LEAST_ODDS, is_corrected, with_answers
from sidecue_models.cue.dialogue import DialogueModel, Gist
from sidecue_models.cue.model import Mixture, to_pool
from sidecue_models.cue.passage import Passage
from sidecue_models.cue.pooling import Poolings
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees, table
from sidecue_models.people.players import WEARER
from sidecue_models.settings import ModelSettings

WORTH = {"pooling": 2, "ordinary": 1}  # in the second, more of the questions are for the wearer
# Added to the calibrated log odds. On scripts left out, it keeps the share of cues that are right.
LEANING = -0.7
ROUNDS = 600
OPTIONS = {
    "extra_trees": True,
    "learning_rate": 0.03,
    "num_leaves": 8,
    "min_data_in_leaf": 150,
    "lambda_l2": 100,
    "feature_fraction": 0.3,
}


@dataclass(frozen=True)
class Pooled:
    played: Played
    odds: np.ndarray  # (turn, 2), for the two questions
    shares: np.ndarray  # that the correction has in each turn
    cases: list[Features]

    def scene(self, trees: Trees | None) -> tuple[dict, list[dict]]:
        correction = self.shares * (trees(self.cases) if trees else 0)
        return self.played.scene(expit(self.odds + np.outer(correction, [1, 0])))


@cache
def _models() -> tuple[Mixture, Trees, Poolings]:
    poolings = Poolings.model_validate_json((FOLDER / "pooling.json").read_bytes())
    return Mixture.load(FOLDER), Trees.load(FOLDER / "waits.safetensors"), poolings


def pooled(played: Played, dialogue: Callable[[Passage], Gist]) -> Pooled:
    """Without the VLM, which is slow and moves the odds little."""
    mixture, waits, pool = _models()
    meeting_shares = mixture.share([turn.assessment.features for turn in played.turns])
    odds, shares, cases = [], [], []
    for turn, trees, share in zip(
        played.turns, log_odds(played, (mixture, waits)), meeting_shares, strict=True
    ):
        case, is_read = turn.assessment, turn.speaker != WEARER and trees[0] > LEAST_ODDS
        gist = dialogue(case.passage) if is_read else Gist(*trees)
        whom, waiting = to_pool(*trees, gist, None)
        odds.append([pool.for_wearer(whom, share), pool.waits(waiting, share)])
        shares.append((1 - share) * (is_read and is_corrected(case.features, trees[0])))
        cases.append(with_answers(case.features, trees[0], gist))
    return Pooled(played, np.array(odds), np.array(shares), cases)


def fit(takes: Sequence[Pooled]) -> Trees:
    cases = [case for each in takes for case in each.cases]
    names = sorted({name for case in cases for name in case} - {*signs.NOT_FOR_CORRECTION})
    odds = np.concatenate([each.odds for each in takes])
    answers = np.concatenate([each.played.answers[:, 0] for each in takes])
    weights = np.concatenate([each.shares * WORTH[each.played.take.set_name] for each in takes])
    weights *= np.where(odds[:, 1] > 0, 1.5, 0.75)
    kept = weights > 0
    data = lightgbm.Dataset(
        table(cases, names)[kept],
        answers[kept],
        weight=weights[kept],
        init_score=odds[kept, 0] - LEANING,
    )
    return boost(data, names, signs.CORRECTION, ROUNDS, **OPTIONS)


def report(takes: Sequence[Pooled]) -> None:
    left_out = [fit([each for each in takes if each.played.fold != n]) for n in range(FOLDS)]
    for name in WORTH:
        for title, trees in (("pooled", [None] * FOLDS), ("corrected", left_out)):
            some = (each for each in takes if each.played.take.set_name == name)
            figures = score.score([each.scene(trees[each.played.fold]) for each in some])
            shown = ("cues", "precision", "questions", "question_recall")
            print(f"  {name}, {title}:", *(f"{key} {figures[key]}" for key in shown), flush=True)


def main() -> None:
    dialogue = cache(DialogueModel(ModelSettings(), FOLDER / "dialogue.safetensors"))
    played = (play(with_and_without_camera(path)[0]) for path in recorded(*WORTH))
    takes = [pooled(each, dialogue) for each in played if each.turns]
    fit(takes).save(FOLDER / "correction.safetensors")
    report(takes)


if __name__ == "__main__":
    main()
