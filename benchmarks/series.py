"""The referent model against boosted trees, on AMI, with one series left out at a time.

    python -m benchmarks.series ../shared/data/ami

The classifier and the trees are fitted afresh without each series. The VLM takes too long for that,
so the whole combination is measured only on the meetings that the shipped adapter never read.
"""

import sys
from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np
import torch
from scipy.special import softmax
from tools.fitting.boosting import OPTIONS

from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation import figures
from sidecue_models.evaluation.predict import Prediction, predict
from sidecue_models.referent.model import Referent
from sidecue_models.referent.pooling import FrozenClassifier
from sidecue_models.referent.resolver import Verdict
from sidecue_models.referent.signals import PAST_TURNS, measure
from sidecue_models.settings import ModelSettings
from sidecue_models.training.combine import fit_one
from sidecue_models.training.recipe import Recipe

SERIES = {"ES2008": "a", "IS1001": "abc", "IS1006": "bd", "IS1008": "abcd", "TS3005": "a"}
UNREAD = ("IS1006b", "IS1008a", "IS1008b", "IS1008c", "IS1008d")
NAMES, RESAMPLES = ("accuracy", "sti", "question_ap"), 300
Turn = tuple[Dialogue, int, np.ndarray]  # with its (listener, signal)


def labelled(meeting: Dialogue) -> list[Turn]:
    lines = [sample.line for sample in meeting.samples]
    return [
        (meeting, i, measure(lines[max(0, i - PAST_TURNS) : i], s.line, meeting.listeners(s)))
        for i, s in enumerate(meeting.samples)
        if s.to
    ]


def by_trees(train: list[Turn], test: list[Turn]) -> np.ndarray:
    """They give the chance that each listener alone is meant. The group has what is left."""
    answers = [d.samples[i].to == {n} for d, i, _ in train for n in d.listeners(d.samples[i])]
    data = lightgbm.Dataset(np.concatenate([signals for *_, signals in train]), answers)
    model = lightgbm.train(OPTIONS, data, 200)
    each = model.predict(np.concatenate([signals for *_, signals in test])).reshape(len(test), -1)
    return softmax(np.log(np.c_[each, np.maximum(1 - each.sum(axis=1), 0.02)]), axis=1)


def predictions(turns: list[Turn], chances: np.ndarray) -> list[Prediction]:
    return [
        Prediction(d, i, Verdict(d.listeners(d.samples[i]), logs, None, logs))
        for (d, i, _), logs in zip(turns, torch.tensor(chances).log(), strict=True)
    ]


def compare(title: str, ours: list[Prediction], trees: list[Prediction]) -> None:
    print(title)
    for name in NAMES:
        cases, statistic = figures.FIGURES[name]
        tables = [
            figures.table(each, cases, lambda p: p.verdict.pooled.exp().double().numpy())
            for each in (ours, trees)
        ]
        blocks = np.unique(tables[0][:, 2], return_inverse=True)[1] // figures.BLOCK
        even = np.ones(count := blocks.max() + 1)
        draws = [even, *np.random.default_rng(0).multinomial(count, even / count, RESAMPLES)]
        a, b = (np.array([statistic(t[:, 0], t[:, 1], w[blocks]) for w in draws]) for t in tables)
        low, high = np.percentile((a - b)[1:], [2.5, 97.5])
        print(
            f"  {name}: {a[0]:.3f} against {b[0]:.3f} ({low:+.3f} to {high:+.3f}), n {len(blocks)}"
        )


def main(ami: str) -> None:
    torch.set_num_threads(1)
    meetings = [read_meeting(Path(ami), name + x) for name, parts in SERIES.items() for x in parts]
    turns = [turn for meeting in meetings for turn in labelled(meeting)]
    referent = Referent.for_listening(ModelSettings())
    alone, trees, whole = [], [], []
    for name in SERIES:
        kept = [meeting for meeting in meetings if not meeting.name.startswith(name)]
        test = [turn for turn in turns if turn[0].name.startswith(name)]
        train = [turn for turn in turns if not turn[0].name.startswith(name)]
        classifier: FrozenClassifier = fit_one("sti", kept, Recipe()).frozen()
        chances = np.exp([classifier.log_probabilities(signals, True) for *_, signals in test])
        alone += predictions(test, chances)
        trees += predictions(test, by_trees(train, test))
        if unread := [m for m in meetings if m.name.startswith(name) and m.name in UNREAD]:
            refitted = replace(referent, classifiers={"sti": classifier})
            whole += predict(refitted, unread, Encoder(referent.backbone, Path())).predictions
    compare("The classifier against the trees, on every series", alone, trees)
    trees = [each for each in trees if each.dialogue.name in UNREAD]
    compare(f"The combination against the trees, on {', '.join(UNREAD)}", whole, trees)


if __name__ == "__main__":
    main(*sys.argv[1:])
