"""Fits the cue model, and prints how it does on the scripts and meetings that a fit left out.

python -m tools.fitting.cue
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import score
from scipy.special import expit
from tools.fitting import signs
from tools.fitting.boosting import boost
from tools.fitting.playing import Played, play
from tools.scenes import WORK
from tools.scenes.conversations import seeded
from tools.scenes.folds import FOLDS
from tools.scenes.takes import Take, recorded

from sidecue_accessibility import thresholds
from sidecue_models.cue.model import Mixture
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees, table

LEFT_OUT = WORK / "left-out.pickle"  # for the pooling
SAMPLED = 0.4  # of the wrong cases, which stand for them all
OPTIONS = {
    "extra_trees": True,
    "learning_rate": 0.1,
    "min_data_in_leaf": 60,
    "lambda_l2": 60,
    "feature_fraction": 0.2,
}


def with_and_without_camera(path: Path) -> tuple[Take, Take]:
    is_enrolled, is_lively = seeded(path.stem, "enrolled").random(2) < 0.25
    return Take(path, 0, 5, is_enrolled, is_lively), Take(path, 0, 0, is_enrolled=True)


def takes() -> Iterator[Take]:
    for path in recorded("everyday", "varied"):
        enrolled = seeded(path.stem, "enrolled").random(4) < 0.25
        is_pair = seeded(path.stem, "pair").random() < 0.5
        if not Take(path).is_other_seat:
            yield Take(path, 0, 5)
            yield Take(path, 0, 0, is_enrolled=True)
            yield Take(path, 1, 5, enrolled[0], reworded=0)
            yield Take(path, 4, 0.2, reworded=0.3, is_saved=True)
            yield Take(path, 6, 0, reworded=0.3)
            yield Take(path, 7, 0, is_enrolled=True, reworded=0.2, is_pair=True)
            yield Take(path, 8, 5, enrolled[3], enrolled[0], is_pair=True)
            yield Take(path, 9, 0, is_silent=True, reworded=0, is_pair=is_pair, is_saved=True)
            yield from (Take(path, 10 + n, 0, reworded=1, kept=0.04 * n) for n in range(1, 7))
        else:
            yield Take(path, 0, 0, is_enrolled=True, reworded=0)
        yield Take(path, 2, 5, enrolled[1], is_lively=True)
        yield Take(path, 3, 5, enrolled[2], is_lively=enrolled[3], reworded=0.5)
    for path in recorded("unspoken"):
        enrolled = seeded(path.stem, "enrolled").random(2) < 0.25
        yield Take(path, 0, 5, enrolled[0])
        yield Take(path, 0, 0, is_enrolled=True)
        yield Take(path, 1, 0.2 if enrolled[0] else 0, is_saved=True)
        yield Take(path, 2, 5, is_lively=True, is_saved=enrolled[1])
    for path in recorded("assorted"):
        yield from with_and_without_camera(path)
    for path in recorded("meetings"):
        is_enrolled, is_silent, is_lively = seeded(path.stem).random(3) < (0.3, 0.25, 0.4)
        yield Take(path, 0, 5)
        yield Take(path, 1, 5, is_enrolled, is_lively, is_silent)
        if not Take(path).is_other_seat:
            yield Take(path, 0, 0, is_enrolled=True)


def worth(take: Take, case: Features, is_asked: bool) -> float:
    """A case's weight. `is_asked` is whether it is truly a question to the wearer."""
    weight = 1.5 if case["asks"] > 0 else 0.75
    if take.is_meeting:  # its few questions are lost among its many other turns
        return weight * (3 if is_asked else 1)
    if take.set_name in ("assorted", "pooling"):  # or they would outweigh all that was spoken
        return weight * 0.5
    # A script's silences follow its own wearer's questions. From another seat, or with a line
    # given to somebody else, they would teach that silence means nothing.
    is_other_seat, is_readdressed = take.is_other_seat, take.reworded and take.kept == 1
    if case["silence"] and (is_other_seat or is_readdressed):
        weight *= 0.1
    return weight * (0.2 if is_other_seat else 0.5 if is_readdressed or take.is_pair else 1)


@dataclass(frozen=True)
class Cases:
    names: list[str]
    values: np.ndarray  # (case, feature)
    answers: np.ndarray  # (case, 2)
    weights: np.ndarray
    folds: np.ndarray
    is_meeting: np.ndarray
    is_assorted: np.ndarray

    @classmethod
    def of(cls, played: list[Played]) -> "Cases":
        takes = [each.take for each in played for _ in each.turns]
        features = [turn.assessment.features for each in played for turn in each.turns]
        names = sorted({name for case in features for name in case})
        answers = np.concatenate([each.answers for each in played])
        return cls(
            names,
            table(features, names),
            answers,
            np.array([*map(worth, takes, features, answers.all(axis=1))]),
            np.repeat([each.fold for each in played], [len(each.turns) for each in played]),
            np.array([take.is_meeting for take in takes]),
            np.array([take.set_name == "assorted" for take in takes]),
        )


def fit(cases: Cases, without: int | None = None) -> tuple[Mixture, Trees]:
    (right, asks), is_meeting = cases.answers.T, cases.is_meeting
    weights = cases.weights / np.where(right, 1, SAMPLED)
    kept = (cases.folds != without) & (right | (seeded().random(len(right)) < SAMPLED))

    usual = [name for name in cases.names if name not in signs.ONLY_FOR_SETTING]

    def trees(rows, answers, known_signs, rounds, names=usual, weights=weights, **options) -> Trees:
        rows = rows & kept
        values = cases.values[rows][:, [cases.names.index(name) for name in names]]
        data = lightgbm.Dataset(values, answers[rows], weight=weights[rows])
        return boost(data, names, known_signs, rounds, **OPTIONS | options)

    gently = {"num_leaves": 8, "learning_rate": 0.05, "feature_fraction": 0.3}
    deeply = {"num_leaves": 32, "max_depth": 7, "learning_rate": 0.05, "extra_trees": False}
    # Taking a meeting for everyday talk gives wrong cues, and the reverse only misses some. The
    # assorted scripts are left out of that choice, since some of them are worded as meetings.
    clear = ~cases.is_assorted
    wary = weights * np.where(is_meeting, 2, 1)
    discussing = dict.fromkeys(signs.DISCUSSION, 1)
    for_wearer = Mixture(
        trees(~is_meeting, right, signs.EVERYDAY, 1000, **deeply),
        trees(is_meeting, right, signs.MEETING, 400, [*signs.MEETING], **gently),
        trees(clear, is_meeting, discussing, 200, signs.SETTING, wary, feature_fraction=0.5),
    )
    even = np.ones(len(right))
    return for_wearer, trees(right, asks, signs.WAITS, 150, weights=even, num_leaves=8)


def log_odds(played: Played, models: tuple[Mixture, Trees]) -> np.ndarray:
    """(turn, 2), for the two questions."""
    cases = [turn.assessment.features for turn in played.turns]
    return np.transpose([trees(cases) for trees in models])


def left_out(played: list[Played], cases: Cases) -> list[np.ndarray]:
    """For each take, the (turn, 2) log odds by trees that were fitted without its source."""
    models = [fit(cases, fold) for fold in range(FOLDS)]
    return [log_odds(each, models[each.fold]) for each in played]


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
    for_wearer, waits = fit(cases)
    for name, trees in (vars(for_wearer) | {"waits": waits}).items():
        trees.save(FOLDER / f"{name}.safetensors")
    played = [each for each in played if each.take.is_as_recorded]
    odds = left_out(played, cases)
    LEFT_OUT.write_bytes(pickle.dumps([*zip((each.take for each in played), odds, strict=True)]))
    for thresholds.WAITING in (0.4, 0.5, 0.58, 0.66):
        print(f"At {thresholds.WAITING} for a turn that waits:")
        report(played, odds)


if __name__ == "__main__":
    main()
