"""Each pass tells a dialogue anew: other numbers, another wearer, fewer people, a worse device."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.people.facing import AWAY
from sidecue_models.people.players import MOST_PLAYERS, WEARER, label
from sidecue_models.referent.mentions import PLAYER, is_call
from sidecue_models.training.corruption import roughen

TURNS_PER_TELLING = 80
# Shares of the tellings:
CLEAN = 0.3  # as annotated, which is the paper's setting
NO_CAMERA, SILENT_WEARER, FEWER_PEOPLE = 0.07, 0.05, 0.08
# Shares of the turns:
UNSURE_SPEAKER, CALL_WITHOUT_NAME = 0.04, 0.5


def retold(dialogue: Dialogue, rng: random.Random, quiet: bool = False) -> Iterator[Dialogue]:
    """With `quiet`, a timed dialogue is always told as live, and without its wearer's turns."""
    if dialogue.is_heard:  # it has the live path's faults already
        yield dialogue
        return
    size = len(dialogue.samples)
    count = -(-size // TURNS_PER_TELLING)
    for i in range(count):
        part = replace(
            dialogue, samples=dialogue.samples[i * size // count : (i + 1) * size // count]
        )
        has_frames = any(sample.pictures for sample in part.samples)
        if not (part.is_measured or has_frames):  # frames show the numbers
            part = _renumbered(part, rng)
        if any(sample.asked for sample in part.samples) or not part.is_timed:
            yield replace(part, samples=tuple(_uncalled(sample, rng) for sample in part.samples))
        elif quiet or part.is_measured or rng.random() > CLEAN:
            yield _degraded(replace(part, samples=tuple(roughen(part, rng))), rng, quiet)
        else:
            yield part


def with_quiet_wearers(dialogues: Sequence[Dialogue], passes: int, seed: int) -> list[Dialogue]:
    """Those that show head direction, and in which anyone can be made the wearer."""
    rng = random.Random(seed)
    return [
        telling
        for dialogue in dialogues
        if not dialogue.is_measured and any(sample.line.looks for sample in dialogue.samples)
        for _ in range(passes)
        for telling in retold(dialogue, rng, quiet=True)
    ]


def untimed(dialogue: Dialogue) -> Dialogue:
    """As a bare transcript."""
    samples = (
        replace(s, line=replace(s.line, start=0, end=0, looks={}), pictures=())
        for s in dialogue.samples
    )
    return replace(dialogue, samples=tuple(samples))


def without_direction(dialogue: Dialogue) -> Dialogue:
    samples = (replace(s, line=replace(s.line, looks={})) for s in dialogue.samples)
    return replace(dialogue, samples=tuple(samples))


def _renumbered(dialogue: Dialogue, rng: random.Random) -> Dialogue:
    count = len(dialogue.players)
    highest = max(count, rng.choice([4, 4, 5, 6, MOST_PLAYERS]))
    players = [WEARER, *rng.sample(range(1, highest), count - 1)]
    rng.shuffle(players)
    numbers = dict(zip(dialogue.players, players, strict=True))
    samples = tuple(sample.renumbered(numbers) for sample in dialogue.samples)
    return replace(dialogue, players=tuple(players), samples=samples)


def _uncalled(sample: Sample, rng: random.Random) -> Sample:
    """With its name taken out, a call shows whom a plain "you" means."""
    text = sample.line.text
    if not (sample.is_to_one and sample.to) or rng.random() > CALL_WITHOUT_NAME:
        return sample
    text = PLAYER.sub(lambda name: "\0" if is_call(text, *name.span()) else name[0], text)
    text = re.sub(r",? ?\0(?=[.?!]|$)|\0,? ?", "", text).lstrip(" .?!,")
    if len(text.split()) < 2:
        return sample
    return replace(sample, line=replace(sample.line, text=text[0].upper() + text[1:]))


def _degraded(dialogue: Dialogue, rng: random.Random, quiet: bool) -> Dialogue:
    if not dialogue.is_measured and rng.random() < FEWER_PEOPLE:
        others = [player for player in dialogue.players if player != WEARER]
        for player in rng.sample(others, min(rng.randint(1, 2), len(others) - 1)):
            dialogue = _without(dialogue, player)
    is_blind, is_silent = rng.random() < NO_CAMERA, quiet or rng.random() < SILENT_WEARER
    samples = []
    for sample in dialogue.samples:
        if is_blind or rng.random() < UNSURE_SPEAKER:
            speaker = sample.line.speaker if is_blind else None
            looks = {} if is_blind else sample.line.looks
            sample = replace(
                sample, line=replace(sample.line, speaker=speaker, looks=looks), pictures=()
            )
        if not (is_silent and sample.line.speaker == WEARER):
            samples.append(sample)
    return replace(dialogue, samples=tuple(samples))


def _without(dialogue: Dialogue, gone: int) -> Dialogue:
    """The player is never heard or seen. Talk to the group stays so: they may still be there."""
    samples = []
    for sample in dialogue.samples:
        looks = {
            player: tuple(
                {AWAY if target == label(gone) else target: share for target, share in part.items()}
                for part in parts
            )
            for player, parts in sample.line.looks.items()
            if player != gone
        }
        if sample.line.speaker != gone:
            samples.append(replace(sample, line=replace(sample.line, looks=looks)))
    players = tuple(player for player in dialogue.players if player != gone)
    return replace(dialogue, players=players, samples=tuple(samples))
