"""Training sequences. A pack is a run of turns with an answer slot after each, as in live use."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidecue_models.people.players import MOST_PLAYERS, WEARER
from sidecue_models.referent.prompt import MOST_TURNS
from sidecue_models.training.ami import AGENTS, Act, as_dialogue
from sidecue_models.training.roughen import roughen
from sidecue_models.training.samples import Dialogue, Sample

ACTS_PER_WEARER = 120  # a meeting is told from a new seat, with new numbers, this often
NO_CAMERA_SHARE, SILENT_WEARER_SHARE, UNSURE_SPEAKER_SHARE = 0.06, 0.06, 0.04


def plan(
    meetings: Sequence[list[Act]], scenes: Sequence[Dialogue], passes: int, seed: int
) -> list[Dialogue]:
    """Every pack of a run, in order.

    Each pass reads the scenes, and the meetings without frames, which costs less and allows any
    wearer. The meetings without gaze stand for a device without a camera, and are read in the
    first pass alone.
    """
    rng, packs = random.Random(seed), []
    for done in range(passes):
        batch = [pack for scene in scenes for pack in _packs(scene, rng, annotated_gaze=False)]
        for acts in meetings:
            if done == 0 or any(act.gaze for act in acts):
                for dialogue in _retold(acts, rng):
                    batch += _packs(dialogue, rng, annotated_gaze=True)
        rng.shuffle(batch)
        packs += batch
    return packs


def _retold(acts: list[Act], rng: random.Random) -> Iterator[Dialogue]:
    for at in range(0, len(acts), ACTS_PER_WEARER):
        numbers = [WEARER, *rng.sample(range(1, rng.choice([4, 4, 5, 6, MOST_PLAYERS])), 3)]
        rng.shuffle(numbers)
        yield as_dialogue(acts[at : at + ACTS_PER_WEARER], dict(zip(AGENTS, numbers, strict=True)))


def _packs(dialogue: Dialogue, rng: random.Random, annotated_gaze: bool) -> Iterator[Dialogue]:
    samples = roughen(dialogue, rng, annotated_gaze)
    count = -(-len(samples) // MOST_TURNS)
    for i in range(count):
        run = samples[i * len(samples) // count : (i + 1) * len(samples) // count]
        if rng.random() < SILENT_WEARER_SHARE:
            run = [sample for sample in run if sample.line.speaker != WEARER]
        blind = rng.random() < NO_CAMERA_SHARE
        run = [_degraded(sample, blind, rng.random() < UNSURE_SPEAKER_SHARE) for sample in run]
        if any(sample.to for sample in run):
            yield Dialogue(dialogue.players, tuple(run))


def _degraded(sample: Sample, blind: bool, unsure: bool) -> Sample:
    line = replace(sample.line, facing=(), frame=None) if blind or unsure else sample.line
    return replace(sample, line=replace(line, speaker=None) if unsure else line)
