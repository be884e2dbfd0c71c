"""Fits the cue model, and prints how it does on the scripts and meetings that a fit left out.

python -m tools.fitting.cue
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass

import lightgbm
import numpy as np
import score
from scipy.special import expit
from tools.fitting.boosting import boost
from tools.fitting.playing import Played, play
from tools.scenes import WORK
from tools.scenes.conversations import seeded
from tools.scenes.folds import FOLDS
from tools.scenes.takes import Take, recorded

from sidecue_accessibility import thresholds
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Trees, table

LEFT_OUT = WORK / "left-out.pickle"  # for the pooling
SAMPLED = 0.4
# A script puts about half its questions to its own wearer, and far fewer to each other seat. This
# weight on the right cases makes up for that, and leans towards a cue in everyday talk.
OWN_SHARE = 1.7
PARTS = ("during", "ending", "after")
FOR_WEARER_SIGNS = {
    **dict.fromkeys(("calls", "calls in remark", "name set off", "silence"), 1),
    **dict.fromkeys(("follows wearer", "answers wearer", "echoes wearer", "own calls"), 1),
    **dict.fromkeys(("to several", "to several in remark", "calls another"), -1),
    **dict.fromkeys(("to nobody here", "to nobody here in remark", "own to nobody here"), -1),
    **dict.fromkeys(("wearer chance", "people", "voices", "echoes other", "turned to other"), -1),
    **{f"facing {part}": 1 for part in PARTS},
    **{
        f"{name} {part}": -1
        for name in ("yaw", "yaw to others", "lowered", "share of turn")
        for part in PARTS
    },
}
WAITS_SIGNS = dict.fromkeys(("asks", "asks in remark", "question mark", "rise", "silence"), 1)


def takes() -> Iterator[Take]:
    for path in recorded("everyday"):
        enrolled = seeded(path.stem, "enrolled").random(4) < 0.25
        if "+" not in path.stem:  # as it was written
            yield Take(path, 0, 5)
            yield Take(path, 0, 0, is_enrolled=True)
            yield Take(path, 1, 5, enrolled[0], reworded=0)
            yield Take(path, 4, 0.2, is_enrolled=True, reworded=0.3)
            yield Take(path, 6, 0, reworded=0.3)
            yield Take(path, 7, 0, is_enrolled=True, reworded=0.2, is_pair=True)
            yield Take(path, 8, 5, enrolled[3], enrolled[0], is_pair=True)
            yield from (Take(path, 10 + n, 0, reworded=1, kept=0.04 * n) for n in range(1, 7))
        else:
            yield Take(path, 0, 0, is_enrolled=True, reworded=0)
        yield Take(path, 2, 5, enrolled[1], is_lively=True)
        yield Take(path, 3, 5, enrolled[2], is_lively=enrolled[3], reworded=0.5)
    for path in recorded("meetings"):
        is_enrolled, is_silent, is_lively = seeded(path.stem).random(3) < (0.3, 0.25, 0.4)
        yield Take(path, 0, 5)
        yield Take(path, 1, 5, is_enrolled, is_lively, is_silent)
        if "+" not in path.stem:
            yield Take(path, 0, 0, is_enrolled=True)


@dataclass(frozen=True)
class Cases:
    names: list[str]
    values: np.ndarray  # (case, feature)
    answers: np.ndarray  # (case, 2)
    folds: np.ndarray
    is_everyday: np.ndarray

    @classmethod
    def of(cls, played: list[Played]) -> "Cases":
        features = [turn.assessment.features for each in played for turn in each.turns]
        names = sorted({name for case in features for name in case})
        sizes, answers = [len(each.turns) for each in played], [each.answers for each in played]
        folds = np.repeat([each.fold for each in played], sizes)
        is_everyday = np.repeat([not each.take.is_meeting for each in played], sizes)
        return cls(names, table(features, names), np.concatenate(answers), folds, is_everyday)


def fit(cases: Cases, without: int | None = None) -> tuple[Trees, Trees]:
    """Turns that ask something count double, and a sample of the wrong ones stands for them all."""
    names, values, (right, asks) = cases.names, cases.values, cases.answers.T
    weights = np.where(values[:, names.index("asks")] > 0, 1.5, 0.75) / np.where(right, 1, SAMPLED)
    weights *= np.where(right & cases.is_everyday, OWN_SHARE, 1)
    kept = (cases.folds != without) & (right | (seeded().random(len(right)) < SAMPLED))
    data = lightgbm.Dataset(values[kept], right[kept], weight=weights[kept])
    options = {"extra_trees": True, "learning_rate": 0.1, "min_data_in_leaf": 60, "lambda_l2": 60}
    for_wearer = boost(data, names, FOR_WEARER_SIGNS, 400, **options)
    data = lightgbm.Dataset(values[kept & right], asks[kept & right])
    return for_wearer, boost(data, names, WAITS_SIGNS, 120, num_leaves=8, **options)


def left_out(played: list[Played], cases: Cases) -> list[np.ndarray]:
    """For each take, the (turn, 2) log odds by trees that were fitted without its source."""
    models = [fit(cases, fold) for fold in range(FOLDS)]
    return [
        np.transpose(
            [trees([t.assessment.features for t in each.turns]) for trees in models[each.fold]]
        )
        for each in played
    ]


def report(played: list[Played], odds: list[np.ndarray]) -> None:
    scenes = {}
    for each, answers in zip(played, odds, strict=True):
        scenes.setdefault(each.kind, []).append(each.scene(expit(answers)))
    for kind, told in sorted(scenes.items()):
        figures = score.score(told)
        names = ("cues", "precision", "questions", "question_recall", "speaker_accuracy")
        print(f"  {kind:<28}", *(f"{name} {figures[name]}" for name in names))


def main() -> None:
    played = [each for each in map(play, takes()) if each.turns]
    cases = Cases.of(played)
    for name, trees in zip(("for_wearer", "waits"), fit(cases), strict=True):
        trees.save(FOLDER / f"{name}.safetensors")
    played = [each for each in played if each.take.is_as_recorded]
    odds = left_out(played, cases)
    LEFT_OUT.write_bytes(pickle.dumps([*zip((each.take for each in played), odds, strict=True)]))
    for thresholds.WAITING in (0.4, 0.5, 0.6, 0.7):
        print(f"At {thresholds.WAITING} for a turn that waits:")
        report(played, odds)


if __name__ == "__main__":
    main()
