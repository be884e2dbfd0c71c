"""The last words, for "what did I miss?". They are held in memory only."""

from collections import deque
from dataclasses import dataclass, replace

from sidecue_accessibility.heard import WEARER, Heard

KEPT_SECONDS = 300  # wording.NO_RECAP states this
RUNS_ON_SECONDS = 2.0  # one speaker's clauses this close together are one remark
MOST_CHARACTERS = 300
MOST_LINES = 4
REPLY_SECONDS = 20.0  # the wearer's speech within this time of a question answers it


@dataclass(frozen=True)
class Remark:
    speaker: str | None
    words: str
    start: float
    end: float

    def joined(self, heard: Heard) -> "Remark | None":
        """With this turn, if that carries it on."""
        words = f"{self.words} {heard.text.strip()}"
        runs_on = self.speaker == heard.speaker and heard.start - self.end < RUNS_ON_SECONDS
        fits = len(words) <= MOST_CHARACTERS
        return replace(self, words=words, end=heard.end) if runs_on and fits else None

    def holds(self, start: float, end: float) -> bool:
        return self.start <= (start + end) / 2 <= self.end


class LastWords:
    def __init__(self) -> None:
        self._remark: Remark | None = None

    def add(self, heard: Heard) -> None:
        """A turn that was meant for the wearer."""
        self._remark = (self._remark and self._remark.joined(heard)) or _remark(heard)

    def disown(self, start: float, end: float) -> None:
        """The speech in this span has proved to be the wearer's."""
        if self._remark and self._remark.holds(start, end):
            self._remark = None

    def merge(self, source: str, into: str) -> None:
        if self._remark and self._remark.speaker == source:
            self._remark = None if into == WEARER else replace(self._remark, speaker=into)

    def recall(self, now: float) -> Remark | None:
        return self._remark if self._remark and now - self._remark.end <= KEPT_SECONDS else None


class LastLines:
    """What the others said last, and the newest question that the wearer has not answered."""

    def __init__(self) -> None:
        self._lines: deque[Remark] = deque(maxlen=MOST_LINES)
        self._question: Remark | None = None

    def add(self, heard: Heard) -> None:
        """Every turn, the wearer's own too."""
        if heard.is_own:
            self._note_reply(heard.start)
        elif self._lines and (joined := self._lines[-1].joined(heard)):
            self._lines[-1] = joined
        elif heard.has_substance:
            self._lines.append(_remark(heard))

    def ask(self, heard: Heard) -> None:
        """A turn that has been added is a question to the wearer."""
        held = (line for line in self._lines if line.holds(heard.start, heard.end))
        self._question = next((line for line in held if line.speaker == heard.speaker), None)

    def disown(self, start: float, end: float) -> None:
        """The speech in this span has proved to be the wearer's."""
        self._lines = deque((s for s in self._lines if not s.holds(start, end)), MOST_LINES)
        if self._question and self._question.holds(start, end):
            self._question = None
        self._note_reply(start)

    def merge(self, source: str, into: str) -> None:
        for line in filter(None, (*self._lines, self._question)):
            if line.speaker == source and into == WEARER:
                self.disown(line.start, line.end)

        def moved(line: Remark) -> Remark:
            return replace(line, speaker=into) if line.speaker == source else line

        self._lines = deque(map(moved, self._lines), MOST_LINES)
        self._question = self._question and moved(self._question)

    def recall(self, now: float) -> list[tuple[Remark, bool]]:
        """Each with whether it is that question, which comes first. The rest are oldest first."""
        asked = self._question
        if asked:  # its speaker may have gone on
            asked = next((line for line in self._lines if line.start == asked.start), asked)
        rest = [(line, False) for line in self._lines if line != asked]
        lines = [(asked, True), *rest[1 - MOST_LINES :]] if asked else rest
        return [(line, asks) for line, asks in lines if now - line.end <= KEPT_SECONDS]

    def _note_reply(self, time: float) -> None:
        if self._question and -RUNS_ON_SECONDS < time - self._question.end < REPLY_SECONDS:
            self._question = None


def _remark(heard: Heard) -> Remark:
    return Remark(heard.speaker, heard.text.strip(), heard.start, heard.end)
