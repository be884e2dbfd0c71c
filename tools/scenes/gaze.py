"""Where each person looks during a written conversation."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from reenact import Turn

Gaze = dict[str, list[tuple[float, float, str]]]  # by seat; the first span that holds a time counts


@dataclass(frozen=True)
class Manner:
    """How often people do each thing. The defaults are those of `../shared/tools/act_out.py`."""

    faces_addressee: float = 0.9
    follows_speaker: float = 0.7
    wanders: float = 0.0  # a look is broken by a glance somewhere else
    wearer_follows: float = 0.0

    @classmethod
    def lively(cls, rng: np.random.Generator) -> "Manner":
        return cls(*rng.uniform((0.7, 0.5, 0.15, 0), (0.95, 0.85, 0.5, 0.7)))


def gaze_of(turns: list[Turn], seats: list[str], manner: Manner, rng: np.random.Generator) -> Gaze:
    return {seat: _looks(turns, seat, seats, manner, rng) for seat in ("wearer", *seats)}


def _looks(
    turns: list[Turn], seat: str, seats: list[str], manner: Manner, rng: np.random.Generator
) -> list[tuple[float, float, str]]:
    """A speaker turns early in the turn, and keeps looking for a while if nobody answers."""
    others, found = [other for other in ("wearer", *seats) if other != seat], []
    idle = "elsewhere" if seat == "wearer" else "table"
    follows = manner.wearer_follows if seat == "wearer" else manner.follows_speaker
    for turn, after in zip(turns, [*(t.start for t in turns[1:]), np.inf], strict=True):
        start, end = turn.start + rng.uniform(-0.2, 0.5), min(after + 0.5, turn.end + 3)
        to = turn.to or [None]
        if turn.speaker == seat and len(to) > 1:
            halves = pairwise(np.linspace(start, end, 3))
            found += [(a, b, str(rng.choice([*others, "table"]))) for a, b in halves]
        elif turn.speaker == seat and to[0] in others and rng.random() < manner.faces_addressee:
            found.append((start, end, to[0]))
        elif turn.speaker in others and rng.random() < follows:
            found.append((start + 0.4, end, turn.speaker))
        else:
            found.append((start, end, idle))
        if rng.random() < manner.wanders:
            at = rng.uniform(turn.start, max(turn.start, turn.end))
            found.append((at, at + rng.uniform(0.4, 1.5), str(rng.choice([*others, "elsewhere"]))))
    return [*found[::-1], (0, 1e9, idle)]
