"""The figures on labelled turns, each with a 95% bootstrap interval."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, f1_score

from sidecue_models.evaluation.methods import SIDECUE, Chances, Method, methods_for
from sidecue_models.evaluation.predict import Foreseen, Prediction

RESAMPLES, BINS = 1000, 10
BLOCK = 10  # neighbouring turns are alike, so they are drawn together

Values = NDArray[np.float64]
Cases = Callable[[Prediction, Chances], Iterator[tuple[float, float]]]  # each a (score, truth)


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]
    lead: tuple[float, float]  # the interval of Sidecue's value less this one, on the same draws


@dataclass(frozen=True)
class Figure:
    n: int
    methods: dict[str, Estimate]


def _addressee(p: Prediction, chances: Chances) -> Iterator[tuple[float, float]]:
    if not p.asked and p.sample.to and not p.sample.is_to_one:
        yield chances.argmax() == p.answer, 1


def _you(p: Prediction, chances: Chances) -> Iterator[tuple[float, float]]:
    players = p.verdict.players
    for meant in () if p.asked else p.sample.yous:
        yield players[int(chances[: len(players)].argmax())] == meant, 1


def _asked(task: str) -> Cases:
    return lambda p, chances: iter([(chances.argmax() == p.answer, 1)] * (p.task == task))


def for_me(p: Prediction, chances: Chances) -> Iterator[tuple[float, float]]:
    """With each listener as the wearer. Talk to two or more is for the group."""
    if not p.asked and p.sample.to and not p.sample.is_to_one:
        for player, chance in zip(p.verdict.players, chances, strict=False):
            yield chance, p.sample.to == {player}


def question_for_me(p: Prediction, chances: Chances) -> Iterator[tuple[float, float]]:
    return for_me(p, chances) if p.sample.is_question else iter(())


def _mean(scores: Values, truths: Values, weights: Values) -> float:
    return float(np.average(scores, weights=weights))


def _average_precision(scores: Values, truths: Values, weights: Values) -> float:
    if not truths @ weights:
        return 0
    return float(average_precision_score(truths, scores, sample_weight=weights))


def _calibration_error(scores: Values, truths: Values, weights: Values) -> float:
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights * (scores - truths))).sum() / weights.sum())


FIGURES: dict[str, tuple[Cases, Callable[[Values, Values, Values], float]]] = {
    "accuracy": (_addressee, _mean),
    "sti": (_you, _mean),
    "pcr": (_asked("pcr"), _mean),
    "mpp": (_asked("mpp"), _mean),
    "question_ap": (question_for_me, _average_precision),
    "calibration_error": (for_me, _calibration_error),
}


def figures(predictions: list[Prediction]) -> dict[str, Figure]:
    """Those that the data has labels for."""
    methods, found = methods_for(predictions), {}
    for name, (cases, statistic) in FIGURES.items():
        tables = {who: table(predictions, cases, method) for who, method in methods.items()}
        if not len(tables[SIDECUE]):
            continue
        blocks = np.unique(tables[SIDECUE][:, 2], return_inverse=True)[1] // BLOCK
        count = blocks.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.ones(count) / count, RESAMPLES)
        values = {
            who: np.array(
                [statistic(t[:, 0], t[:, 1], w[blocks]) for w in (np.ones(count), *draws)]
            )
            for who, t in tables.items()
        }
        estimates = {
            who: Estimate(round(each[0], 4), _interval(each), _interval(values[SIDECUE] - each))
            for who, each in values.items()
        }
        found[name] = Figure(len(blocks), estimates)
    return found


def table(predictions: Sequence[Prediction], cases: Cases, method: Method) -> Values:
    """A row of (score, truth, which prediction) for each case."""
    rows = [(*case, i) for i, p in enumerate(predictions) for case in cases(p, method(p))]
    return np.array(rows, float).reshape(-1, 3)


def forecast_f1(forecasts: Sequence[Foreseen]) -> dict[str, float]:
    """Macro F1 over the speakers, place by place, beside a rule that repeats the last speakers."""
    rows = []
    for each in forecasts:
        speakers = [sample.line.speaker for sample in each.dialogue.samples]
        for ahead, foreseen in enumerate(each.speakers, start=each.turn + 1):
            if ahead < len(speakers) and speakers[ahead] is not None:
                repeated = speakers[max(0, ahead - len(each.speakers))] or 0
                rows.append((speakers[ahead], foreseen, repeated, speakers[each.turn] or 0))
    if not rows:
        return {}
    truth, *answers = zip(*rows, strict=True)
    names = SIDECUE, "same order again", "same speaker"
    return {
        name: round(float(f1_score(truth, answer, average="macro")), 4)
        for name, answer in zip(names, answers, strict=True)
    }


def _interval(values: Values) -> tuple[float, float]:
    low, high = np.percentile(values[1:], (2.5, 97.5)).round(4).tolist()
    return low, high
