"""Fits a wearer's own threshold to their marks: right, wrong, and "you missed one".

It is stochastic approximation, in log odds. The threshold comes to rest where the turns near it are
as often for this wearer as the cue model says. All that lasts is one number, `odds_shift`.
"""

import math
from collections import deque
from dataclasses import dataclass

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import Heard
from sidecue_accessibility.settings import MOST_SHIFT, WearerSettings

STEP = 0.3  # raising it learns sooner, and wanders more
REACH = 1.5  # a turn this far from the threshold, in log odds, counts for about a third
MISSED_SECONDS = 15.0  # how far back "you missed one" looks
REMEMBERED = 64


def shifted(threshold: float, shift: float) -> float:
    return thresholds.with_odds_times(threshold, math.exp(shift))


@dataclass
class _Weighed:
    start: float
    end: float
    threshold: float  # that the cue model's word would need, at the wearer's sensitivity
    margin: float  # by which it passed the wearer's own threshold, in log odds
    cue: str | None = None
    step: float | None = None  # that its mark has made


class Marks:
    """`judge` and `miss` give the new `odds_shift`. A mark that is made again counts once."""

    def __init__(self) -> None:
        self._turns: deque[_Weighed] = deque(maxlen=REMEMBERED)
        self._cued: deque[_Weighed] = deque(maxlen=REMEMBERED)
        self._missed_at: deque[float] = deque(maxlen=REMEMBERED)

    def note(self, heard: Heard, settings: WearerSettings, cue: str | None = None) -> None:
        """Somebody else's turn, with the id of its personal cue, if it has one."""
        threshold = thresholds.at_sensitivity(heard.threshold, settings.sensitivity)
        margin = _log_odds(heard.for_wearer) - _log_odds(threshold) - settings.odds_shift
        turn = _Weighed(heard.start, heard.end, threshold, margin, cue)
        (self._cued if cue else self._turns).append(turn)

    def judge(self, cue: str, is_right: bool, settings: WearerSettings) -> float:
        turn = next((each for each in self._cued if each.cue == cue), None)
        return _marked(turn, is_right, settings)

    def miss(self, time: float, settings: WearerSettings) -> float:
        """It is taken to mean the recent turn that came nearest to a cue, and had none."""
        if time in self._missed_at:
            return settings.odds_shift
        self._missed_at.append(time)
        uncued = (
            turn
            for turn in self._turns
            if time - MISSED_SECONDS <= turn.end and turn.start <= time and turn.margin < 0
            if not any(cued.start < turn.end and turn.start < cued.end for cued in self._cued)
        )
        return _marked(max(uncued, key=lambda turn: turn.margin, default=None), True, settings)


def _marked(turn: _Weighed | None, is_for_wearer: bool, settings: WearerSettings) -> float:
    if turn is None or not settings.learn_from_marks:
        return settings.odds_shift
    # A turn for the wearer is marked on either side of the threshold, and any other only above it.
    pull = -(1 - turn.threshold) if is_for_wearer else 2 * turn.threshold
    before = settings.odds_shift - (turn.step or 0)
    after = before + STEP * pull * math.exp(-abs(turn.margin) / REACH)
    after = round(max(-MOST_SHIFT, min(MOST_SHIFT, after)), 4)
    turn.step = after - before
    return after


def _log_odds(chance: float) -> float:
    chance = max(1e-6, min(1 - 1e-6, chance))
    return math.log(chance / (1 - chance))
