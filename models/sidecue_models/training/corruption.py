"""Makes clean corpus turns look like what the live path hears and sees."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.people.facing import AWAY, CAMERA, DOWN, NEAR, UNSEEN, Looks
from sidecue_models.people.players import WEARER, label
from sidecue_models.referent.mentions import name_query
from sidecue_models.training import everyday

OTHER = "another player"
# How annotated gaze comes out when it is measured from a head. The weights follow from the spread
# of head angles in `sighting.py`.
MEASURED_AS = {
    CAMERA: {CAMERA: 60, NEAR: 26, OTHER: 7, DOWN: 7},
    DOWN: {DOWN: 62, NEAR: 10, CAMERA: 10, OTHER: 14, AWAY: 4},
    AWAY: {AWAY: 35, OTHER: 45, NEAR: 7, CAMERA: 7, DOWN: 6},
    OTHER: {"same": 68, OTHER: 12, NEAR: 11, CAMERA: 3, DOWN: 4, UNSEEN: 2},
}
HESITATION = re.compile(r"\b(uh|um|[b-hj-z])\b(?<!'.)[,.]?\s*", re.IGNORECASE)
OUT_OF_VIEW_SHARE = 0.3
LONGEST_WORDS = 18  # live, longer speech is cut into clauses


def roughen(dialogue: Dialogue, rng: random.Random) -> list[Sample]:
    """The turns of one pass over a dialogue. Each call draws anew."""
    samples = []
    for sample in _audible(dialogue, rng):
        words = HESITATION.sub("", sample.line.text).split()
        if rng.random() < 0.3:
            words = [word for word in words if rng.random() > 0.1]
        text = " ".join(words[-LONGEST_WORDS:]).strip(" ,.")
        if not any(map(str.isalnum, text)):
            continue
        if text.endswith("?") and rng.random() < 0.2:
            text = text.rstrip("?")
        line = replace(sample.line, text=text + ("" if text.endswith("?") else "."))
        sample = replace(sample, line=line)
        if not dialogue.is_measured:  # no frame can contradict a changed direction
            sample = _everyday(sample, dialogue, rng)
            looks = {
                player: _measured(player, parts, dialogue, rng)
                for player, parts in sample.line.looks.items()
                if player in (sample.line.speaker, WEARER) or rng.random() > OUT_OF_VIEW_SHARE
            }
            sample = replace(sample, line=replace(sample.line, looks=looks))
        sample = _with_name(sample, rng)
        text = sample.line.text
        samples.append(replace(sample, line=replace(sample.line, text=text[0].upper() + text[1:])))
    return samples


def _audible(dialogue: Dialogue, rng: random.Random) -> Iterator[Sample]:
    """One microphone loses most of what is said under somebody else's speech."""
    for i, sample in enumerate(dialogue.samples):
        later = dialogue.samples[i + 1 : i + 5]
        if not any(other.line.start < sample.line.start for other in later) or rng.random() < 0.25:
            yield sample


def _measured(player: int, parts: Looks, dialogue: Dialogue, rng: random.Random) -> Looks:
    others = [label(other) for other in dialogue.players if other not in (player, WEARER)] or [AWAY]
    measured = {}
    for word in dict.fromkeys(word for part in parts for word in part):  # a held head stays put
        weights = MEASURED_AS.get(word, MEASURED_AS[OTHER])
        [drawn] = rng.choices(list(weights), list(weights.values()))
        measured[word] = {"same": word, OTHER: rng.choice(others)}.get(drawn, drawn)
        if player == WEARER:  # only the camera's own direction tells
            measured[word] = AWAY if word == DOWN else word
    found: list[dict[str, float]] = [{} for _ in parts]
    for part, shares in zip(parts, found, strict=True):
        for word, share in part.items():
            if measured[word] != UNSEEN:
                shares[measured[word]] = shares.get(measured[word], 0) + share
    return tuple(found)


def _everyday(sample: Sample, dialogue: Dialogue, rng: random.Random) -> Sample:
    """Now and then a question out of the blue, to whoever the speaker turns to, or to all."""
    line, draw, listeners = sample.line, rng.random(), dialogue.listeners(sample)
    if not (sample.to and line.facing and line.speaker) or draw > 0.11:  # nor from the wearer
        return sample
    if draw > 0.09:
        text = rng.choice(everyday.TO_ALL)
        return replace(sample, line=replace(line, text=text), to=frozenset(listeners))
    to = rng.choice(listeners)
    faced = rng.choice([label(to), line.facing[0]]), label(to), label(to)
    looks = {**line.looks, line.speaker: tuple({word: 1.0} for word in faced)}
    line = replace(line, text=rng.choice(everyday.TO_ONE), looks=looks)
    return replace(sample, line=line, to=frozenset({to}))


def _with_name(sample: Sample, rng: random.Random) -> Sample:
    line, draw = sample.line, rng.random()
    if not sample.to or line.speaker == WEARER:
        return sample
    to, text, asked = sample.to, line.text, sample.asked
    name = label(WEARER) if to == {WEARER} else rng.choice(everyday.NAMES)
    if len(to) == 1 and draw < 0.07:
        text = _call(name, text, rng)
        asked = ((name_query(text, name), min(to)),)
    elif draw > 0.975:  # whichever way the speaker faces, a call by name is for the wearer
        to, text = frozenset({WEARER}), _call(label(WEARER), text, rng)
    elif to != {WEARER} and draw > 0.92:
        text = rng.choice(everyday.ABOUT_THEM).format(name=label(WEARER))
    elif draw > 0.91:
        text = rng.choice(everyday.ABOUT_THEM).format(name=rng.choice(everyday.NAMES))
    return replace(sample, line=replace(line, text=text), to=to, asked=asked)


def _call(name: str, text: str, rng: random.Random) -> str:
    if rng.random() < 0.5 and re.search(r"\byour?\b|\?", text):
        call = rng.choice(everyday.CALLING).format(name=name, text=text[:-1], mark=text[-1])
    else:
        call = rng.choice(everyday.TO_THEM).format(name=name)
    return call.replace(",", "") if rng.random() < 0.3 else call
