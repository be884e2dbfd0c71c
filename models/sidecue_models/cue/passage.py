"""A turn after those before it, as the dialogue model reads them."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from sidecue_models.cue.said import Said
from sidecue_models.events import Moment
from sidecue_models.people.players import WEARER

# A turn is read after at least the first of these many. The older ones go several at a time,
# because all that are left must then be read again.
FEWEST_EARLIER, DROPPED_AT_ONCE = 8, 8
PAUSE_SECONDS = 1.8


@dataclass(frozen=True)
class Line:
    """The text has "Player0" for the wearer's name."""

    speaker: int  # the wearer's number, or any other that tells the speakers apart
    text: str
    is_after_pause: bool = False
    is_under_way: bool = False  # the lines after it do not read it


@dataclass
class Memory:
    """What the model last read for a session. It saves time, and changes no answer."""

    lines: tuple[Line, ...] = ()
    states: NDArray[np.float32] | None = None  # a row for each of their tokens
    outputs: list[float] = field(default_factory=list)  # for the last line


@dataclass(frozen=True)
class Passage:
    lines: tuple[Line, ...]  # oldest first; the last is the one that is judged
    memory: Memory = field(default_factory=Memory, compare=False, repr=False)


class Transcript:
    """One session's latest turns."""

    def __init__(self) -> None:
        self._past: list[tuple[Said, Line]] = []
        self._numbers, self._memory = count(WEARER + 1), Memory()

    def passage(self, said: Said, moment: Moment) -> Passage:
        """A turn that has ended joins the transcript."""
        past = [(turn, line) for turn, line in self._past if turn.start < said.start]
        if len(past) >= FEWEST_EARLIER + DROPPED_AT_ONCE:
            del past[:DROPPED_AT_ONCE], self._past[:DROPPED_AT_ONCE]
        is_after_pause = bool(past) and said.start - past[-1][0].end > PAUSE_SECONDS
        line = Line(self._speaker(said), said.text, is_after_pause, moment == "under way")
        if moment == "ended":
            self._past = [*past, (said, line)]
        return Passage((*(earlier for _, earlier in past), line), self._memory)

    def _speaker(self, said: Said) -> int:
        if said.is_wearer:
            return WEARER
        theirs = (line.speaker for turn, line in self._past[::-1] if said.shares_speaker(turn))
        return next((number for number in theirs if number != WEARER), next(self._numbers))
