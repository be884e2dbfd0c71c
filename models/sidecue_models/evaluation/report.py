"""An evaluation's results as JSON, a table, lines of predictions and a plot."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sklearn.metrics import precision_recall_curve

from sidecue_models.errors import DataError
from sidecue_models.evaluation.figures import Figure, question_for_me, table
from sidecue_models.evaluation.methods import SIDECUE, methods_for
from sidecue_models.evaluation.predict import Prediction, Results
from sidecue_models.people.players import label


def summary(figures: Mapping[str, Figure], forecast: Mapping[str, float]) -> dict[str, Any]:
    """Sidecue's own figures are at the top. `n` counts the cases of the first."""
    return {
        "n": next(iter(figures.values())).n,
        **{name: figure.methods[SIDECUE].value for name, figure in figures.items()},
        **({"forecast_f1": forecast[SIDECUE], "forecast": dict(forecast)} if forecast else {}),
        "figures": {name: asdict(figure) for name, figure in figures.items()},
    }


def in_words(figures: Mapping[str, Figure], forecast: Mapping[str, float]) -> Iterator[str]:
    for name, figure in figures.items():
        yield f"{f'{name} (n={figure.n})':<30}value  95% interval    Sidecue less this"
        for who, each in figure.methods.items():
            lead = "" if who == SIDECUE else "  {:+.3f} to {:+.3f}".format(*each.lead)
            low, high = each.interval
            yield f"  {who:<28}{each.value:.3f}  {low:.3f} to {high:.3f}{lead}"
    if forecast:
        yield "forecast_f1"
        yield from (f"  {who:<28}{value:.3f}" for who, value in forecast.items())


def write_predictions(results: Results, path: Path) -> None:
    rows: list[dict[str, Any]] = [
        {
            "dialogue": p.dialogue.name,
            "turn": p.turn,
            "task": p.task,
            "text": p.asked[0].text if p.asked else p.sample.line.text,
            "chances": {whom: round(chance, 4) for whom, chance in p.verdict.chances.items()},
            "truth": [
                *map(label, [p.asked[1]] if p.asked else sorted(p.sample.to or p.sample.yous))
            ],
        }
        for p in results.predictions
    ]
    rows += [
        {
            "dialogue": each.dialogue.name,
            "turn": each.turn,
            "task": "forecast",
            "speakers": [*map(label, each.speakers)],
            "words": each.words,
        }
        for each in results.forecasts
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def plot(predictions: list[Prediction], path: Path) -> None:
    from matplotlib.figure import Figure as Sheet

    axes = (sheet := Sheet((6, 4.5), layout="constrained")).subplots()
    for who, method in methods_for(predictions).items():
        scores, truths, _ = table(predictions, question_for_me, method).T
        if not truths.any():
            raise DataError("The plot is of questions to one listener, and this data marks none.")
        precision, recall, _ = precision_recall_curve(truths, scores)
        if len(set(scores)) <= 3:  # a rule has no threshold to move
            axes.plot(recall[-2], precision[-2], "o", label=who)
        else:
            axes.step(recall, precision, where="post", label=who, lw=2.5 if who == SIDECUE else 1)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.set_title('"This question is for me"')
    axes.legend(loc="lower left")
    sheet.savefig(path, dpi=130, format="png")
