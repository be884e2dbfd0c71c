"""Fits the cue model, and prints how it does on the scripts and meetings that a fit left out.

python -m tools.fitting.cue
"""

import pickle
from collections.abc import Iterator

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

PARTS = ("during", "ending", "after")
FOR_WEARER_SIGNS = {
    **dict.fromkeys(("calls", "calls in remark", "name set off", "silence"), 1),
    **dict.fromkeys(("follows wearer", "answers wearer", "echoes wearer", "own calls"), 1),
    **dict.fromkeys(("to several", "to several in remark", "calls another"), -1),
    **dict.fromkeys(("to nobody here", "to nobody here in remark", "own to nobody here"), -1),
    **dict.fromkeys(("wearer chance", "people", "voices", "echoes other", "turned to other"), -1),
    **{f"facing {part}": 1 for part in PARTS},
    **{f"{name} {part}": -1 for name in ("yaw", "yaw to others", "lowered") for part in PARTS},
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
            yield Take(path, 5, 0, reworded=1, kept=0.25)
            yield Take(path, 6, 0, reworded=0.3)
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


def fit(played: list[Played]) -> tuple[Trees, Trees]:
    cases = [turn.assessment.features for each in played for turn in each.turns]
    names = sorted({name for case in cases for name in case})
    values, (right, asks) = table(cases, names), np.concatenate([p.answers for p in played]).T
    # A scene has one take by sound alone, and several with a camera.
    weights = np.concatenate([[1 + 2 * (not p.take.fps)] * len(p.turns) for p in played])
    data = lightgbm.Dataset(values, right, weight=weights)
    for_wearer = boost(data, names, FOR_WEARER_SIGNS, 260, min_data_in_leaf=120, lambda_l2=60)
    data = lightgbm.Dataset(values[right], asks[right])
    return for_wearer, boost(data, names, WAITS_SIGNS, 80, min_data_in_leaf=120, num_leaves=8)


def left_out(played: list[Played]) -> list[np.ndarray]:
    """For each take, the (turn, 2) log odds by trees that were fitted without its source."""
    models = [fit([each for each in played if each.fold != fold]) for fold in range(FOLDS)]
    return [
        np.transpose(
            [trees([t.assessment.features for t in each.turns]) for trees in models[each.fold]]
        )
        for each in played
    ]


def report(played: list[Played], chances: list[np.ndarray]) -> None:
    scenes = {}
    for each, answers in zip(played, chances, strict=True):
        scenes.setdefault(each.kind, []).append(each.scene(answers))
    for kind, told in sorted(scenes.items()):
        figures = score.score(told)
        names = ("cues", "precision", "questions", "question_recall", "speaker_accuracy")
        print(f"  {kind:<28}", *(f"{name} {figures[name]}" for name in names))


def main() -> None:
    played = [each for each in map(play, takes()) if each.turns]
    odds = left_out(played)
    (WORK / "cue.pickle").write_bytes(pickle.dumps((played, odds)))
    for name, trees in zip(("for_wearer", "waits"), fit(played), strict=True):
        trees.save(FOLDER / f"{name}.safetensors")
    for thresholds.WAITING in (0.3, 0.4, 0.5):
        print(f"At {thresholds.WAITING} for a turn that waits:")
        report(played, [expit(each) for each in odds])


if __name__ == "__main__":
    main()
