"""Training sequences. A pack is a run of turns with an answer slot after each, as in live use."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.referent.prompt import Line
from sidecue_models.training.augmentation import retold, without_direction
from sidecue_models.training.recipe import Recipe


@dataclass(frozen=True)
class Upcoming:
    """What is to be forecast after one of a pack's turns."""

    after: int
    lines: tuple[Line, ...]
    with_words: bool


@dataclass(frozen=True)
class Pack:
    dialogue: Dialogue
    forecasts: tuple[Upcoming, ...] = ()


def plan(dialogues: Sequence[Dialogue], recipe: Recipe) -> list[Pack]:
    """Every pack of a run, in order. Dialogues with fewer passes are spread over the whole run."""
    rng, placed = random.Random(recipe.seed), []
    for dialogue in dialogues:
        is_seen = any(sample.line.looks or sample.pictures for sample in dialogue.samples)
        passes = recipe.passes if is_seen else min(recipe.passes, recipe.text_passes)
        for done in range(passes):
            for telling in retold(dialogue, rng):
                placed += [
                    ((done + rng.random()) / passes, p) for p in _packs(telling, recipe, rng)
                ]
    packs = [pack for _, pack in sorted(placed, key=lambda pair: pair[0])]
    return packs[: recipe.most_steps and recipe.most_steps * recipe.packs_per_step]


def _packs(dialogue: Dialogue, recipe: Recipe, rng: random.Random) -> Iterator[Pack]:
    """From the end backwards, so that each pack ends on a label and has its full window."""
    style = recipe.style
    samples = (dialogue if style.direction else without_direction(dialogue)).samples
    labelled = [i for i, sample in enumerate(samples) if _has_label(sample)]
    while labelled:
        end = labelled[-1] + 1
        inside = [i for i in labelled if i >= end - 2 * style.window]
        start = max(0, end - 2 * style.window, inside[0] - style.window)
        labelled = labelled[: -len(inside)]
        forecasts = []
        for i in inside:
            draw, lines = (
                rng.random(),
                tuple(s.line for s in samples[i + 1 : i + 1 + style.forecast]),
            )
            if lines and draw < recipe.speakers_share and None not in {x.speaker for x in lines}:
                forecasts.append(Upcoming(i - start, lines, draw < recipe.words_share))
        run = replace(dialogue, samples=samples[start:end])
        yield Pack(run, tuple(forecasts) if recipe.forecast_weight else ())


def _has_label(sample: Sample) -> bool:
    return bool(sample.to or sample.asked or sample.traits)
