"""The last words said to the wearer, for "what did I miss?". They are held in memory only."""

from dataclasses import dataclass, replace

from sidecue_accessibility.heard import WEARER, Heard

KEPT_SECONDS = 300  # wording.NO_RECAP states this
RUNS_ON_SECONDS = 2.0  # one speaker's clauses this close together are one remark
MOST_CHARACTERS = 300


@dataclass(frozen=True)
class Remark:
    speaker: str | None
    words: str
    start: float
    end: float


class LastWords:
    def __init__(self) -> None:
        self._remark: Remark | None = None

    def add(self, heard: Heard) -> None:
        """A turn that was meant for the wearer."""
        last, words = self._remark, heard.text.strip()
        if (
            last
            and last.speaker == heard.speaker
            and heard.start - last.end < RUNS_ON_SECONDS
            and len(joined := f"{last.words} {words}") <= MOST_CHARACTERS
        ):
            self._remark = replace(last, words=joined, end=heard.end)
        else:
            self._remark = Remark(heard.speaker, words, heard.start, heard.end)

    def merge(self, source: str, into: str) -> None:
        if self._remark and self._remark.speaker == source:
            self._remark = None if into == WEARER else replace(self._remark, speaker=into)

    def recall(self, now: float) -> Remark | None:
        return self._remark if self._remark and now - self._remark.end <= KEPT_SECONDS else None
