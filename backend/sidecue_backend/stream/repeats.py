"""Finds the requests that a resumed client sends again, not knowing that they had arrived."""

import math
from collections import deque
from dataclasses import dataclass

from sidecue_bridge.protocol import (
    NO_RESEND,
    Control,
    CorrectSpeaker,
    Enrol,
    ForgetVoice,
    IgnorePlayer,
)

RECENT_SECONDS = 10.0  # of sound. A client repeats the last 2 s, and takes 4 s to find a link dead
MOST_KEPT = 64
MEANT_AGAIN = CorrectSpeaker | IgnorePlayer  # a wearer may undo one of these, and then ask it anew


@dataclass
class _Taken:
    time: float
    request: Control
    seq: float = math.inf  # of its outcome, once that is sent. Only for those of MEANT_AGAIN


class RepeatFilter:
    """A client sends its repeats in their first order, before anything new and before any sound."""

    def __init__(self) -> None:
        self._taken: deque[_Taken] = deque(maxlen=MOST_KEPT)
        self._expected: list[Control] = []
        self._answered_seq = 0
        self._has_forgotten = False  # the wearer's voice, since the resume

    def resume(self, now: float, last_seq: int | None) -> None:
        """A client that gets no lost outcome needs a new one, so none of its requests repeats."""
        self._expected, self._has_forgotten = [], False
        if last_seq is not None and last_seq < NO_RESEND:
            recent = (each for each in self._taken if now - each.time < RECENT_SECONDS)
            self._expected = [each.request for each in recent if each.seq > last_seq]

    def answer(self, kind: str, seq: int) -> None:
        """An outcome is being sent, maybe not for the first time."""
        if seq > self._answered_seq:
            self._answered_seq = seq
            waiting = (t for t in self._taken if t.request.type == kind and t.seq == math.inf)
            if (oldest := next(waiting, None)) and isinstance(oldest.request, MEANT_AGAIN):
                oldest.seq = seq

    def sound(self) -> None:
        self._expected = []

    def admits(self, request: Control, now: float) -> bool:
        if isinstance(request, ForgetVoice):  # a new one looks the same, and must never be lost
            self._has_forgotten = True
            return True
        if request in self._expected:
            del self._expected[: self._expected.index(request) + 1]
            is_undone = self._has_forgotten and isinstance(request, Enrol | CorrectSpeaker)
            if not is_undone:
                return False
        else:
            self._expected = []
        self._taken.append(_Taken(now, request))
        return True
