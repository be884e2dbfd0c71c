"""One session's hearing: samples in; speech out, cut into clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from sidecue_models.hearing.acoustics import final_rise, loudness, lull_seconds
from sidecue_models.hearing.audio_buffer import RATE, AudioBuffer, Samples
from sidecue_models.hearing.interfaces import Recognition, Segmentation, SpeakerEmbedding
from sidecue_models.hearing.name_spotting import SURE
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.pacing import may_have_paused, may_rest
from sidecue_models.hearing.reader import TAIL_SECONDS, StretchReader, StretchReading
from sidecue_models.hearing.segmentation import WINDOW_SAMPLES
from sidecue_models.hearing.speaker_activity import HOP_SAMPLES, SpeakerActivity, Stretch
from sidecue_models.hearing.speech import (
    CUT_ANYWHERE_SECONDS,
    Activity,
    Clause,
    Speech,
    alone,
    finished_words,
    is_finished,
    sentences,
)
from sidecue_models.hearing.words import Word

UNDER_WAY_SECONDS = 0.8
# Unbroken speech is read after this long, and again at intervals, to find a clause that has ended.
FIRST_READ_SECONDS, REREAD_SECONDS = 2.0, 0.9
# A name may open a turn, so for a wearer who has one, the start of each new turn is read too.
OPENING_SECONDS, NEW_TURN_LULL_SECONDS = 0.95, 1.0
# A sentence that is cut short by a pause carries on, if the same voice does within this time. It is
# then read again whole, so a long one does not.
HESITATION_SECONDS, LONGEST_HELD_SECONDS = 0.6, 3.0
# In real talk the segmenter often runs on through a second of silence, so the level is watched too.
# A lull of the first length ends a question, and one of the second any other finished sentence.
LULL_SECONDS, LONG_LULL_SECONDS = 0.2, 0.3
LONGEST_LULL_SECONDS = 1.2  # what seems a longer one may be somebody who is further away
DECAY_SECONDS = 0.06  # a word goes on so long after its level has fallen
TELLING_HOPS = 8  # the quiet is still reported, for an enrolment that is waiting on it
# What the segmenter finds only so long afterwards is an echo, if it is short or under other speech.
GHOST_SECONDS, HINDSIGHT_SECONDS = 0.5, 1.5
SLIVER_SECONDS = 0.3  # so little, straight after a turn has closed, is that turn's last sound
GAP_SECONDS = 0.25  # timestamps may jitter by this much; more means that sound was lost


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
                yield Activity(self._audio.end, self._spoken_until())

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
        self._reader = StretchReader(self._recogniser, self._audio)
        self._unbroken: StretchReading | None = None  # the newest of speech that goes on

    def _spoken_until(self) -> float:
        """A lull is silence, whatever the segmenter makes of it."""
        until, cut_at, last = self._speakers.spoken_until, self._reader.cut_at, self._reader.last
        if (
            last
            and cut_at
            and self._is_rest_of_lull(replace(last.stretch, start=cut_at, end=until))
        ):
            return cut_at
        return max(self._audio.start, until)

    def _segment(self) -> bool:
        """Run the segmenter, unless it may rest for this hop."""
        self._unread_hops = hops = self._unread_hops + 1
        if may_rest(self._audio, self._speakers, hops):
            return False
        self._unread_hops = 0
        activity = self._segmenter.activity(self._audio.last(WINDOW_SAMPLES))
        self._speakers.update(self._audio.end, activity, hops)
        return True

    def _hop(self) -> Iterator[Speech]:
        while (stretch := self._speakers.current()) and stretch.closed:
            if self._is_leftover(stretch):
                self._speakers.release(stretch.end, stretch.lane)
                continue
            reading = self._reading(stretch, whole=True)
            if self._may_carry_on(stretch, reading):
                self._reader.early = reading
                if not self._is_held:
                    self._is_held = True
                    self._speakers.bridge(stretch, HESITATION_SECONDS)
                    yield self._speech(stretch, so_far=reading.words)
                return
            yield from self._release(stretch, reading)
        self._is_held = False
        for under in filterfalse(self._is_hindsight, self._speakers.overlapped(stretch)):
            if stretch and under.end > self._speakers.released:
                yield self._speech(stretch)  # first, so that it is known whom they spoke under
            yield self._speech(under, (Clause(under.start, under.end, ""),))
        if stretch is not None:
            yield from self._follow(stretch)

    def _follow(self, stretch: Stretch) -> Iterator[Speech]:
        """Speech that is under way."""
        now, length = self._audio.end, stretch.end - stretch.start
        if now - stretch.end > 0.1:  # a pause may have begun
            has_tail = now - stretch.end >= TAIL_SECONDS
            if has_tail and may_have_paused(self._audio, self._speakers, TAIL_SECONDS):
                self._reader.early = self._reading(stretch, whole=True)
        elif paused := self._before_lull(stretch):
            yield from self._wait_in_lull(stretch, paused)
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

    def _before_lull(self, stretch: Stretch) -> Stretch | None:
        """The stretch as far as its sound went, if that has now stopped."""
        now = self._audio.end
        end = self._sound_ends(stretch.start, now) + DECAY_SECONDS
        if not LULL_SECONDS <= now - end < LONGEST_LULL_SECONDS or self._is_rest_of_lull(stretch):
            return None
        return (
            replace(stretch, end=end, closed=True) if end > stretch.start + GHOST_SECONDS else None
        )

    def _wait_in_lull(self, stretch: Stretch, paused: Stretch) -> Iterator[Speech]:
        is_news, now = not self._reader.has_read(paused), self._audio.end
        reading, self._read_at = self._reading(paused, whole=True), now
        is_long = now - paused.end >= LONG_LULL_SECONDS
        if reading.text.endswith("?") or (is_long and reading.words and is_finished(reading.words)):
            yield from self._release(paused, reading, whole=False)
            return
        self._reader.early = reading
        if is_news:
            yield self._speech(stretch, so_far=reading.words)

    def _opening(self, stretch: Stretch) -> list[Word]:
        """Half a sentence is read less well, so a name that is not sure waits for the rest."""
        words = self._reading(stretch, whole=True).words
        doubtful = " ".join(word.text for word in words if word.chance < SURE)
        return [] if self.names and self.names.mark(doubtful) != doubtful else words

    def _may_open_with_a_name(self, stretch: Stretch) -> bool:
        last = self._reader.last.stretch if self._reader.last else None
        goes_on = last and last.lane == stretch.lane
        is_new = not goes_on or stretch.start - self._speakers.released > NEW_TURN_LULL_SECONDS
        return bool(is_new and self.names and self.names.hint and not self.is_hurried)

    def _may_carry_on(self, stretch: Stretch, reading: StretchReading) -> bool:
        is_short = stretch.end - stretch.start < LONGEST_HELD_SECONDS
        is_recent = self._audio.end - stretch.end < HESITATION_SECONDS
        is_unanswered = self._speakers.spoken_until <= stretch.end
        return is_short and is_recent and is_unanswered and not is_finished(reading.words)

    def _is_leftover(self, stretch: Stretch) -> bool:
        """Whisper makes up a sentence for such a scrap."""
        length = stretch.end - stretch.start
        follows = self._reader.cut_at is None and stretch.start - self._speakers.released < 0.05
        is_ghost = length < GHOST_SECONDS and self._is_hindsight(stretch)
        # The segmenter may take a turn's first word for another voice's too. That turn has it.
        is_sliver = length < SLIVER_SECONDS and (follows or stretch.overlapped > 0.5)
        return is_sliver or is_ghost or self._is_rest_of_lull(stretch)

    def _is_hindsight(self, stretch: Stretch) -> bool:
        return self._audio.end - stretch.end > HINDSIGHT_SECONDS

    def _sound_ends(self, start: float, end: float) -> float:
        return end - lull_seconds(self._audio.between(start, end))

    def _is_rest_of_lull(self, stretch: Stretch) -> bool:
        """Whether it holds nothing but the lull that ended the last turn."""
        last = self._reader.last if self._reader.resumes(stretch) else None
        if not (last and last.stretch.closed) or stretch.end - stretch.start > LONGEST_LULL_SECONDS:
            return False
        return self._sound_ends(last.stretch.start, stretch.end) < stretch.start + TAIL_SECONDS

    def _reading(self, stretch: Stretch, whole: bool) -> StretchReading:
        try:
            return self._reader.read(stretch, whole, self.names, self._speakers.released)
        except Exception:
            self._speakers.release(stretch.end, stretch.lane)  # or it would fail again at every hop
            raise

    def _cut(self, stretch: Stretch, reading: StretchReading) -> Iterator[Speech]:
        """Release unbroken speech as far as its last finished clause."""
        words, end = reading.words, stretch.end
        before, self._unbroken = self._unbroken, reading
        if before and words and is_finished(words) and before.text == reading.text:
            # Laughter or noise holds the stretch open, and nothing has been said since.
            yield from self._release(replace(stretch, end=before.stretch.end), before, whole=False)
            return
        if count := finished_words(words, end - stretch.start):
            end = min(end, reading.origin + words[count].start)
        if end - stretch.start < 0.3 or not count:
            if stretch.end - stretch.start < CUT_ANYWHERE_SECONDS:
                yield self._speech(stretch, so_far=words)
                return
            end, count = stretch.end, len(words)
        cut = replace(stretch, end=end)
        yield from self._release(
            cut, StretchReading(cut, reading.origin, words[:count]), whole=False
        )

    def _release(
        self, stretch: Stretch, reading: StretchReading, whole: bool = True
    ) -> Iterator[Speech]:
        start, end = max(stretch.start, self._audio.start), stretch.end
        self._speakers.release(end, stretch.lane)
        self._announced = self._is_held = False
        self._reader.release(reading, cut_at=None if whole else end)
        self._unbroken, closed = None, whole or stretch.closed
        clauses = sentences(reading.words, reading.origin, start - stretch.buried, end)
        if end > start and clauses:
            yield self._speech(replace(stretch, start=start, closed=closed), clauses)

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
