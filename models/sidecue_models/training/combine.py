"""Fits the classifiers on the measured signals, and their pooling with the VLM."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import torch
from torch.nn.utils.rnn import pad_sequence

from sidecue_models.datasets.samples import Dialogue, answer_index
from sidecue_models.evaluation.predict import Prediction
from sidecue_models.referent.classifier import Classifier
from sidecue_models.referent.pooling import FrozenClassifier, Pool, Purpose
from sidecue_models.referent.prompt import Task
from sidecue_models.referent.signals import PAST_TURNS, measure
from sidecue_models.training.augmentation import (
    retold,
    untimed,
    with_quiet_wearers,
    without_direction,
)
from sidecue_models.training.recipe import Recipe

STEPS, BATCH = 1200, 128
LEARNING_RATE, TUNING_RATE = 0.01, 0.001  # at the lower, a few labels do not undo many
QUIET_PASSES = 8
FEWEST_LABELS = 100  # with fewer, the task is left to the VLM
POOL_PRIOR = 4.0  # draws the weights towards an even pool, as a few labels would
Earlier = Mapping[Purpose, FrozenClassifier]
NONE: Earlier = MappingProxyType({})


@dataclass(frozen=True)
class _Row:
    signals: torch.Tensor  # (player, signal)
    answer: int  # -1 is the group
    has_group: bool


def fit_classifiers(
    dialogues: Sequence[Dialogue], recipe: Recipe, earlier: Earlier = NONE
) -> dict[Purpose, Classifier]:
    """One for each task that has enough labels. Where there is an earlier one, it is tuned."""
    rows = _told_rows(dialogues, recipe)
    torch.manual_seed(recipe.seed)
    fitted = {
        task: _fitted(each, earlier.get(task))
        for task, each in rows.items()
        if len(each) >= FEWEST_LABELS
    }
    return fitted | fit_quiet(dialogues, recipe, earlier)


def fit_one(task: Task, dialogues: Sequence[Dialogue], recipe: Recipe) -> Classifier:
    """Only that task's classifier."""
    torch.manual_seed(recipe.seed)
    return _fitted(_told_rows(dialogues, recipe)[task], None)


def _told_rows(dialogues: Sequence[Dialogue], recipe: Recipe) -> dict[Purpose, list[_Row]]:
    rng, rows = random.Random(recipe.seed), defaultdict[Purpose, list[_Row]](list)
    for dialogue in dialogues:
        tellings = [dialogue] if dialogue.is_heard else [dialogue, *retold(dialogue, rng)]
        if dialogue.is_timed and not dialogue.is_measured:
            tellings += [*retold(dialogue, rng), untimed(dialogue)]
        for telling in tellings:
            for task, row in _rows(
                telling if recipe.style.direction else without_direction(telling)
            ):
                rows[task].append(row)
    return rows


def fit_quiet(
    dialogues: Sequence[Dialogue], recipe: Recipe, earlier: Earlier = NONE
) -> dict[Purpose, Classifier]:
    """Without head direction, too little tells that a turn is for somebody who never speaks."""
    tellings = with_quiet_wearers(dialogues, QUIET_PASSES * recipe.style.direction, recipe.seed)
    rows = [row for telling in tellings for task, row in _rows(telling) if task == "sti"]
    torch.manual_seed(recipe.seed)
    return {"quiet": _fitted(rows, earlier.get("quiet"))} if len(rows) >= FEWEST_LABELS else {}


def fit_pool(predictions: Sequence[Prediction]) -> Pool:
    """`predictions` are of one task, on turns that neither model was fitted on."""
    inputs, answers = [], []
    for each in predictions:
        verdict = each.verdict
        if verdict.classifier is not None and each.answer is not None:
            is_group = torch.arange(len(verdict.vlm)) == len(verdict.players)
            stacked = torch.stack([verdict.vlm, verdict.classifier, is_group], dim=1)
            inputs.append(stacked[~is_group] if each.sample.is_to_one else stacked)
            answers.append(each.answer)
    if not inputs:
        return Pool()
    padded = pad_sequence(inputs, batch_first=True)
    absent = torch.arange(padded.shape[1]) >= torch.tensor([[len(each)] for each in inputs])
    even = torch.tensor([Pool().vlm, Pool().classifier, Pool().group])
    weights = even.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = (padded @ weights).masked_fill(absent, -1e4)
        total = torch.nn.functional.cross_entropy(logits, torch.tensor(answers), reduction="sum")
        torch.autograd.backward(total := total + POOL_PRIOR * (weights - even).square().sum())
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    vlm, classifier, group = (round(weight, 3) for weight in weights.tolist())
    return Pool(vlm=vlm, classifier=classifier, group=group)


def _rows(dialogue: Dialogue) -> Iterator[tuple[Task, _Row]]:
    lines = [sample.line for sample in dialogue.samples]
    for i, sample in enumerate(dialogue.samples):
        past, listeners = lines[max(0, i - PAST_TURNS) : i], dialogue.listeners(sample)
        if listeners and (answer := answer_index(sample, listeners)) is not None:
            signals = torch.from_numpy(measure(past, sample.line, listeners))
            answer = answer if answer < len(listeners) else -1
            yield "sti", _Row(signals, answer, not sample.is_to_one)
        for query, player in sample.asked:
            if player in listeners:
                signals = torch.from_numpy(measure(past, sample.line, listeners, query))
                yield query.task, _Row(signals, listeners.index(player), False)


def _fitted(rows: Sequence[_Row], earlier: FrozenClassifier | None) -> Classifier:
    signals = pad_sequence([row.signals for row in rows], batch_first=True)
    counts = torch.tensor([len(row.signals) for row in rows])
    answers = torch.tensor([row.answer for row in rows])
    has_group = torch.tensor([row.has_group for row in rows])
    classifier = Classifier.thawed(earlier).train() if earlier else Classifier(signals.shape[-1])
    steps = min(STEPS, len(rows) * 12 // BATCH + 50)
    rate = TUNING_RATE if earlier else LEARNING_RATE
    optimiser = torch.optim.AdamW(classifier.parameters(), rate, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        batch = torch.randint(len(rows), (BATCH,))
        most = int(counts[batch].max())
        logits = classifier(signals[batch, :most], torch.arange(most) < counts[batch, None])
        logits[:, ~has_group[batch], -1] = -1e4
        torch.autograd.backward(-logits.log_softmax(-1)[:, range(BATCH), answers[batch]].mean())
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return classifier.eval().requires_grad_(False)
