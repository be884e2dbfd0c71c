"""One session's hearing: samples in; speech out, cut into clauses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sidecue_models.hearing.floor import HOP_SAMPLES, PAUSE_SAMPLES, Floor, Stretch
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import WINDOW_SAMPLES, Segmenter
from sidecue_models.hearing.tape import RATE, Samples, Tape
from sidecue_models.hearing.voices import Voice, VoiceEncoder
from sidecue_models.hearing.words import SENTENCE_ENDS, Recogniser, Word

# Kept from before the onset, where a name's first sound may lie. After a lull there is room for
# more, which a soft "h" needs.
LEAD_SECONDS, LEAD_AFTER_LULL_SECONDS = 0.15, 0.35
TAIL_SECONDS = 0.12
# Words are read as soon as the tail is in, a hop before the pause is sure. They stand if neither
# end of the stretch then moves by more than this.
EARLY_SLACK_SECONDS = 0.07
UNDER_WAY_SECONDS = 0.8
# Unbroken speech is read after this long, and again at intervals, to find a clause that has ended.
FIRST_READ_SECONDS, REREAD_SECONDS = 3.0, 1.3
CUT_AT_COMMA_SECONDS, CUT_ANYWHERE_SECONDS = 4.2, 6.5
# The segmenter is the one model that never rests. Only a pause is urgent, so until the sound falls
# to this share of the speaker's level, it reads at every third hop.
LAZY_HOPS, HUSH = 3, 0.4
GHOST_SECONDS = 0.5  # anything shorter that the segmenter finds only in hindsight is an echo
SLIVER_SECONDS = 0.3  # so little, straight after a turn has closed, is that turn's last sound
GAP_SECONDS = 0.25  # timestamps may jitter by this much; more means that sound was lost


@dataclass(frozen=True)
class Clause:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Speech:
    """One voice's speech. Without clauses it is still under way, and will be reported again."""

    stretch: Stretch
    voice: Voice | None
    samples: Samples
    clauses: tuple[Clause, ...] = ()


@dataclass(frozen=True)
class _Reading:
    stretch: Stretch
    origin: float  # what the words' times count from
    words: list[Word]

    def fits(self, stretch: Stretch) -> bool:
        moved = max(abs(stretch.start - self.stretch.start), abs(stretch.end - self.stretch.end))
        return moved <= EARLY_SLACK_SECONDS


class Listener:
    """What it reports depends on the sound alone, never on how that was cut into messages."""

    def __init__(
        self,
        segmenter: Segmenter,
        voices: VoiceEncoder,
        recogniser: Recogniser,
        names: WearerNames | None = None,
    ) -> None:
        self.names = names
        self._segmenter, self._voices, self._recogniser = segmenter, voices, recogniser
        self._restart(0.0)

    @property
    def heard_until(self) -> float:
        return self._tape.end

    def hear(self, time: float, samples: Samples) -> Iterator[Speech]:
        if time > self._tape.end + GAP_SECONDS:
            yield from self.finish()
            self._restart(time)
        elif time < self._tape.end - GAP_SECONDS:  # sent again, after a reconnect
            samples = samples[round((self._tape.end - time) * RATE) :]
        while len(samples):
            room = HOP_SAMPLES - self._tape.length % HOP_SAMPLES
            self._tape.append(samples[:room])
            samples = samples[room:]
            if self._tape.length % HOP_SAMPLES == 0:
                yield from self._hop()

    def finish(self) -> Iterator[Speech]:
        """Report the speech that is under way, as if silence followed."""
        end = self._tape.end
        if self._tape.last(RATE).any():
            yield from self.hear(end, np.zeros(4 * HOP_SAMPLES, np.float32))
        while stretch := self._floor.current():
            yield from self._read(stretch, whole=True)
        self._restart(end)

    def _speech(self, stretch: Stretch, clauses: tuple[Clause, ...] = ()) -> Speech:
        samples = self._tape.between(stretch.start, stretch.end)
        return Speech(stretch, self._voices.voice(samples), samples, clauses)

    def _restart(self, time: float) -> None:
        self._tape, self._floor = Tape(time), Floor()
        self._unread_hops = 0
        self._announced = False
        self._read_at = 0.0
        self._cut_at: float | None = None
        self._early: _Reading | None = None

    def _hop(self) -> Iterator[Speech]:
        now, hops = self._tape.end, self._unread_hops + 1
        self._unread_hops = hops if hops < LAZY_HOPS and not self._may_have_paused() else 0
        if self._unread_hops:
            return
        self._floor.update(now, self._segmenter.activity(self._tape.last(WINDOW_SAMPLES)), hops)
        while (stretch := self._floor.current()) and stretch.closed:
            if self._is_leftover(stretch):
                self._floor.release(stretch.end, stretch.lane)
            else:
                yield from self._read(stretch, whole=True)
        if stretch is None:
            return
        if now - stretch.end > 0.1:  # a pause may have begun
            if now - stretch.end >= TAIL_SECONDS and self._may_have_paused(TAIL_SECONDS):
                self._early = self._reading(stretch, whole=True)
            return
        length = stretch.end - stretch.start
        if length >= FIRST_READ_SECONDS and now - self._read_at >= REREAD_SECONDS:
            self._read_at = now
            yield from self._read(stretch, whole=False)
        elif length >= UNDER_WAY_SECONDS and not self._announced:
            self._announced = True
            yield self._speech(stretch)

    def _is_leftover(self, stretch: Stretch) -> bool:
        """Whisper makes up a sentence for such a scrap."""
        length = stretch.end - stretch.start
        follows = self._cut_at is None and stretch.start - self._floor.released < 0.05
        is_late = self._tape.end - stretch.end > 2
        return (length < GHOST_SECONDS and is_late) or (length < SLIVER_SECONDS and follows)

    def _may_have_paused(self, seconds: float = PAUSE_SAMPLES / RATE) -> bool:
        if (stretch := self._floor.current()) is None:
            return False
        spoken = self._tape.between(stretch.start, stretch.end)
        newest = self._tape.last(round(seconds * RATE))
        return not len(spoken) or newest.std() < HUSH * spoken.std()

    def _reading(self, stretch: Stretch, whole: bool) -> _Reading:
        early, self._early = self._early, None
        if whole and early and early.fits(stretch):
            return early
        resumed = self._cut_at is not None and stretch.start - self._cut_at < 0.05
        lull = stretch.start - self._floor.released - TAIL_SECONDS
        lead = 0.03 if resumed else min(max(lull, LEAD_SECONDS), LEAD_AFTER_LULL_SECONDS)
        origin = max(self._tape.start, stretch.start - lead)
        samples = self._tape.between(origin, stretch.end + TAIL_SECONDS)
        return _Reading(stretch, origin, self._recogniser.words(samples, not whole, self.names))

    def _read(self, stretch: Stretch, whole: bool) -> Iterator[Speech]:
        reading = self._reading(stretch, whole)
        origin, words = reading.origin, reading.words
        start, end = max(stretch.start, self._tape.start), stretch.end
        if not whole:
            count = finished_words(words, end - start)
            if count:
                end = min(end, origin + words[count].start)
            if end - start < 0.3 or not count:
                if stretch.end - start < CUT_ANYWHERE_SECONDS:
                    yield self._speech(stretch)
                    return
                end, count = stretch.end, len(words)
            words = words[:count]
        self._floor.release(end, stretch.lane)
        self._announced, self._cut_at = False, None if whole else end
        if end > start and (clauses := sentences(words, origin, start - stretch.buried, end)):
            said = replace(stretch, start=start, end=end, closed=whole)
            yield self._speech(said, clauses)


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
