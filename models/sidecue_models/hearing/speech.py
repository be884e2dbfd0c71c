"""What hearing reports. Nothing here says who spoke, or to whom."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sidecue_models.hearing.acoustics import Array
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.voices import Voice
from sidecue_models.hearing.words import SENTENCE_ENDS, Word

CUT_AT_COMMA_SECONDS, CUT_ANYWHERE_SECONDS = 4.2, 6.5
SHORTEST_ALONE_SAMPLES = RATE // 2
MOST_REPEATED_WORDS = 4


@dataclass(frozen=True)
class Clause:
    start: float
    end: float
    text: str  # empty for speech that lies wholly under somebody else's


@dataclass(frozen=True)
class Speech:
    """One voice's speech. Without clauses it is still under way, and will be reported again."""

    stretch: Stretch
    voice: Voice | None
    samples: Samples | None  # a trace keeps `loudness` in their place
    clauses: tuple[Clause, ...] = ()
    heard_at: float = 0.0  # how far the sound had run when this could be reported
    so_far: str = ""  # the words of speech that is under way, if they have been read
    loudness: Array | None = None  # of every 20 ms
    rise: float | None = None  # of the pitch at its end, in semitones

    @property
    def is_under(self) -> bool:
        """It has ended, and lay wholly under somebody else's speech."""
        return bool(self.clauses) and not self.clauses[0].text


@dataclass(frozen=True)
class Activity:
    """How far the sound has been heard, and when anybody was last speaking in it."""

    heard_at: float
    spoken_until: float


def alone(samples: Samples, stretch: Stretch) -> Samples:
    """A stretch's sound without the moments in which others speak too, if enough is left."""
    times = stretch.start + np.arange(len(samples)) / RATE
    is_alone = np.ones(len(samples), bool)
    for start, end in stretch.shared:
        is_alone &= (times < start) | (times > end)
    return samples[is_alone] if is_alone.sum() >= SHORTEST_ALONE_SAMPLES else samples


def is_finished(words: list[Word]) -> bool:
    """Whisper leaves the mark off a sentence that was cut short, or lets it trail away."""
    return not words or (words[-1].text.endswith(SENTENCE_ENDS) and words[-1].text[-2:] != "..")


def bare(words: Iterable[str]) -> list[str]:
    """Without the capitals and punctuation, which differ from one reading to the next."""
    return ["".join(filter(str.isalnum, word.casefold())) for word in words]


def without_repeat(words: list[Word], before: list[Word]) -> list[Word]:
    """Where two turns overlap, the second's reading may begin with the first's last words."""
    new, old = (bare(word.text for word in some) for some in (words, before))
    counts = range(min(MOST_REPEATED_WORDS, len(words), len(before)), 0, -1)
    return words[next((n for n in counts if new[:n] == old[-n:]), 0) :]


def finished_words(words: list[Word], seconds: float) -> int:
    """How many words of unfinished speech can go now. Whisper ends any text with a full stop,
    so only marks that more words follow are trusted."""
    marks = SENTENCE_ENDS + ((",", ";") if seconds >= CUT_AT_COMMA_SECONDS else ())
    for count in range(len(words) - 1, 0, -1):
        text = words[count - 1].text
        # A comma early on follows a name or a "well", which belongs with what comes next.
        if text.endswith(marks) and (text.endswith(SENTENCE_ENDS) or count >= 4):
            return count
    return max(0, len(words) - 2) if seconds >= CUT_ANYWHERE_SECONDS else 0


def sentences(words: list[Word], origin: float, start: float, end: float) -> tuple[Clause, ...]:
    """Split at sentence ends. The clauses tile the span from `start` to `end`."""
    cuts = [(0, start)]
    for i, (before, word) in enumerate(pairwise(words), start=1):
        time = origin + word.start
        if before.text.endswith(SENTENCE_ENDS) and cuts[-1][1] + 0.2 < time < end - 0.2:
            cuts.append((i, time))
    clauses = (
        Clause(begin, finish, " ".join(word.text for word in words[i:j]))
        for (i, begin), (j, finish) in pairwise([*cuts, (len(words), end)])
    )
    return tuple(clause for clause in clauses if any(map(str.isalnum, clause.text)))
