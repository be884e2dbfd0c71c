"""One session's hearing: samples in; speech out, cut into clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from inspect import signature

import numpy as np

from sidecue_models.hearing.acoustics import final_rise, loudness
from sidecue_models.hearing.audio_buffer import RATE, AudioBuffer, Samples
from sidecue_models.hearing.interfaces import Recognition, Segmentation, SpeakerEmbedding
from sidecue_models.hearing.name_spotting import SURE
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import WINDOW_SAMPLES
from sidecue_models.hearing.speaker_activity import (
    HOP_SAMPLES,
    PAUSE_SAMPLES,
    SpeakerActivity,
    Stretch,
)
from sidecue_models.hearing.speech import (
    CUT_ANYWHERE_SECONDS,
    Activity,
    Clause,
    Speech,
    alone,
    finished_words,
    is_finished,
    sentences,
    without_repeat,
)
from sidecue_models.hearing.words import Word

# Kept from before the onset, where a name's first sound may lie. After a lull there is room for
# more, which a soft "h" needs.
LEAD_SECONDS, LEAD_AFTER_LULL_SECONDS = 0.15, 0.35
TAIL_SECONDS = 0.12
# Words are read as soon as the tail is in, a hop before the pause is sure. They stand if neither
# end of the stretch then moves by more than this.
EARLY_SLACK_SECONDS = 0.07
UNDER_WAY_SECONDS = 0.8
# Unbroken speech is read after this long, and again at intervals, to find a clause that has ended.
FIRST_READ_SECONDS, REREAD_SECONDS = 2.0, 0.9
# A name may open a turn, so for a wearer who has one, the start of each new turn is read too.
OPENING_SECONDS, NEW_TURN_LULL_SECONDS = 0.95, 1.0
# A sentence that is cut short by a pause carries on, if the same voice does within this time. It is
# then read again whole, so a long one does not.
HESITATION_SECONDS, LONGEST_HELD_SECONDS = 0.6, 3.0
# The segmenter is the one model that never rests. Only a pause is urgent, so until the sound falls
# to this share of the speaker's level, it reads at every third hop.
LAZY_HOPS, HUSH = 3, 0.4
# Once nobody has spoken for a while, it reads only every four seconds until the level rises.
# Speech whose loudest moments do not raise the level so far is lost in the noise anyway.
IDLE_SECONDS, IDLE_HOPS, STIR = 3.0, 34, 1.5
TELLING_HOPS = 8  # the quiet is still reported, for an enrolment that is waiting on it
GHOST_SECONDS = 0.5  # anything shorter that the segmenter finds only in hindsight is an echo
SLIVER_SECONDS = 0.3  # so little, straight after a turn has closed, is that turn's last sound
GAP_SECONDS = 0.25  # timestamps may jitter by this much; more means that sound was lost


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
        segmenter: Segmentation,
        voices: SpeakerEmbedding,
        recogniser: Recognition,
        names: WearerNames | None = None,
    ) -> None:
        self.names = names
        self.is_hurried = False  # no opening is read
        self._segmenter, self._voices, self._recogniser = segmenter, voices, recogniser
        self._restart(0.0)

    @property
    def heard_until(self) -> float:
        return self._audio.end

    @property
    def samples_wanted(self) -> int:
        """It has nothing to report until so many more have come."""
        return HOP_SAMPLES - self._audio.length % HOP_SAMPLES

    def hear(self, time: float, samples: Samples) -> Iterator[Speech]:
        return (heard for heard in self.listen(time, samples) if isinstance(heard, Speech))

    def listen(self, time: float, samples: Samples) -> Iterator[Speech | Activity]:
        """The speech, and between it the segmenter's word on whether anybody is speaking."""
        if time > self._audio.end + GAP_SECONDS:
            yield from self.finish()
            self._restart(time)
        elif time < self._audio.end - GAP_SECONDS:  # sent again, after a reconnect
            samples = samples[round((self._audio.end - time) * RATE) :]
        while len(samples):
            room = self.samples_wanted
            self._audio.append(samples[:room])
            samples = samples[room:]
            if self._audio.length % HOP_SAMPLES:
                return
            if self._segment():
                yield from self._hop()
            if self._unread_hops % TELLING_HOPS == 0:
                yield Activity(self._audio.end, max(self._audio.start, self._speakers.spoken_until))

    def finish(self) -> Iterator[Speech]:
        """Report the speech that is under way, as if silence followed."""
        end = self._audio.end
        if self._audio.last(RATE).any():
            yield from self.hear(end, np.zeros(4 * HOP_SAMPLES, np.float32))
        while stretch := self._speakers.current():
            yield from self._release(stretch, self._reading(stretch, whole=True))
        self._restart(end)

    def _restart(self, time: float) -> None:
        self._audio, self._speakers = AudioBuffer(time), SpeakerActivity()
        self._unread_hops = 0
        self._announced = self._is_held = False
        self._read_at = -np.inf
        self._cut_at: float | None = None
        self._early: _Reading | None = None
        self._last: _Reading | None = None  # the newest one released
        self._draft: list[Word] = []  # what has been read and not yet released

    def _segment(self) -> bool:
        """Run the segmenter, unless it may rest for this hop."""
        self._unread_hops = hops = self._unread_hops + 1
        now, newest = self._audio.end, self._audio.last(min(hops, LAZY_HOPS) * HOP_SAMPLES)
        is_idle = now - max(self._audio.start, self._speakers.spoken_until) > IDLE_SECONDS
        is_idle = is_idle and loudness(newest).max() <= STIR * self._audio.last(3 * RATE).std()
        if hops < (IDLE_HOPS if is_idle else LAZY_HOPS) and not self._may_have_paused():
            return False
        self._unread_hops = 0
        self._speakers.update(now, self._segmenter.activity(self._audio.last(WINDOW_SAMPLES)), hops)
        return True

    def _hop(self) -> Iterator[Speech]:
        while (stretch := self._speakers.current()) and stretch.closed:
            if self._is_leftover(stretch):
                self._speakers.release(stretch.end, stretch.lane)
                continue
            reading = self._reading(stretch, whole=True)
            if self._may_carry_on(stretch, reading):
                self._early = reading
                if not self._is_held:
                    self._is_held = True
                    self._speakers.bridge(stretch, HESITATION_SECONDS)
                    yield self._speech(stretch, so_far=reading.words)
                return
            yield from self._release(stretch, reading)
        self._is_held = False
        for under in self._speakers.overlapped(stretch):
            if stretch and under.end > self._speakers.released:
                yield self._speech(stretch)  # first, so that it is known whom they spoke under
            yield self._speech(under, (Clause(under.start, under.end, ""),))
        if stretch is not None:
            yield from self._follow(stretch)

    def _follow(self, stretch: Stretch) -> Iterator[Speech]:
        """Speech that is under way."""
        now, length = self._audio.end, stretch.end - stretch.start
        if now - stretch.end > 0.1:  # a pause may have begun
            if now - stretch.end >= TAIL_SECONDS and self._may_have_paused(TAIL_SECONDS):
                self._early = self._reading(stretch, whole=True)
        elif length >= FIRST_READ_SECONDS and now - self._read_at >= REREAD_SECONDS:
            self._read_at = now
            yield from self._cut(stretch, self._reading(stretch, whole=False))
        elif not self._announced and length >= UNDER_WAY_SECONDS:
            if not self._may_open_with_a_name(stretch):
                self._announced = True
                yield self._speech(stretch)
            elif length >= OPENING_SECONDS:
                self._announced = True
                yield self._speech(stretch, so_far=self._opening(stretch))

    def _opening(self, stretch: Stretch) -> list[Word]:
        """Half a sentence is read less well, so a name that is not sure waits for the rest."""
        words = self._reading(stretch, whole=True).words
        doubtful = " ".join(word.text for word in words if word.chance < SURE)
        return [] if self.names and self.names.mark(doubtful) != doubtful else words

    def _may_open_with_a_name(self, stretch: Stretch) -> bool:
        last = self._last.stretch if self._last else None
        goes_on = last and last.lane == stretch.lane
        is_new = not goes_on or stretch.start - self._speakers.released > NEW_TURN_LULL_SECONDS
        return bool(is_new and self.names and self.names.hint and not self.is_hurried)

    def _may_carry_on(self, stretch: Stretch, reading: _Reading) -> bool:
        is_short = stretch.end - stretch.start < LONGEST_HELD_SECONDS
        is_recent = self._audio.end - stretch.end < HESITATION_SECONDS
        is_unanswered = self._speakers.spoken_until <= stretch.end
        return is_short and is_recent and is_unanswered and not is_finished(reading.words)

    def _is_leftover(self, stretch: Stretch) -> bool:
        """Whisper makes up a sentence for such a scrap."""
        length = stretch.end - stretch.start
        follows = self._cut_at is None and stretch.start - self._speakers.released < 0.05
        is_late = self._audio.end - stretch.end > 2
        # The segmenter may take a turn's first word for another voice's too. That turn has it.
        is_sliver = length < SLIVER_SECONDS and (follows or stretch.overlapped > 0.5)
        return is_sliver or (length < GHOST_SECONDS and is_late)

    def _may_have_paused(self, seconds: float = PAUSE_SAMPLES / RATE) -> bool:
        if (stretch := self._speakers.current()) is None:
            return False
        spoken = self._audio.between(stretch.start, stretch.end)
        newest = self._audio.last(round(seconds * RATE))
        return not len(spoken) or newest.std() < HUSH * spoken.std()

    def _reading(self, stretch: Stretch, whole: bool) -> _Reading:
        early, self._early = self._early, None
        if whole and early and early.fits(stretch):
            return early
        resumed = self._cut_at is not None and stretch.start - self._cut_at < 0.05
        lull = stretch.start - self._speakers.released - TAIL_SECONDS
        lead = 0.03 if resumed else min(max(lull, LEAD_SECONDS), LEAD_AFTER_LULL_SECONDS)
        origin = max(self._audio.start, stretch.start - lead)
        samples = self._audio.between(origin, stretch.end + TAIL_SECONDS)
        try:
            words = self._draft = self._words(samples, timed=not whole)
        except Exception:
            self._speakers.release(stretch.end, stretch.lane)  # or it would fail again at every hop
            raise
        if self._last and stretch.start < self._last.stretch.end - TAIL_SECONDS:
            words = without_repeat(words, self._last.words)
        return _Reading(stretch, origin, words)

    def _words(self, samples: Samples, timed: bool) -> list[Word]:
        read, draft = self._recogniser.words, " ".join(word.text for word in self._draft)
        extra = {"draft": draft} if draft and "draft" in signature(read).parameters else {}
        return read(samples, timed, self.names, **extra)

    def _cut(self, stretch: Stretch, reading: _Reading) -> Iterator[Speech]:
        """Release unbroken speech as far as its last finished clause."""
        words, end = reading.words, stretch.end
        if count := finished_words(words, end - stretch.start):
            end = min(end, reading.origin + words[count].start)
        if end - stretch.start < 0.3 or not count:
            if stretch.end - stretch.start < CUT_ANYWHERE_SECONDS:
                yield self._speech(stretch, so_far=words)
                return
            end, count = stretch.end, len(words)
        cut = replace(stretch, end=end)
        yield from self._release(cut, _Reading(cut, reading.origin, words[:count]), whole=False)

    def _release(self, stretch: Stretch, reading: _Reading, whole: bool = True) -> Iterator[Speech]:
        start, end = max(stretch.start, self._audio.start), stretch.end
        self._speakers.release(end, stretch.lane)
        self._announced = self._is_held = False
        self._cut_at, self._last = None if whole else end, reading
        self._draft = [] if whole else self._draft[len(reading.words) :]
        if end > start and (
            clauses := sentences(reading.words, reading.origin, start - stretch.buried, end)
        ):
            yield self._speech(replace(stretch, start=start, closed=whole), clauses)

    def _speech(
        self, stretch: Stretch, clauses: tuple[Clause, ...] = (), so_far: Sequence[Word] = ()
    ) -> Speech:
        samples = self._audio.between(stretch.start, stretch.end)
        return Speech(
            stretch,
            self._voices.voice(alone(samples, stretch)),
            samples,
            clauses,
            heard_at=self._audio.end,
            so_far=" ".join(word.text for word in so_far),
            loudness=loudness(samples),
            rise=final_rise(samples) if stretch.closed else None,
        )
