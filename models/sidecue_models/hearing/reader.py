"""Gets a stretch's words from the recogniser, and saves what work its earlier readings allow."""

from dataclasses import dataclass
from functools import cached_property
from inspect import signature

from sidecue_models.hearing.audio_buffer import AudioBuffer
from sidecue_models.hearing.interfaces import Recognition
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import without_repeat
from sidecue_models.hearing.words import Word

# Kept from before the onset, where a name's first sound may lie. After a lull there is room for
# more, which a soft "h" needs.
LEAD_SECONDS, LEAD_AFTER_LULL_SECONDS = 0.15, 0.35
TAIL_SECONDS = 0.12
# Words are read as soon as the tail is in, which may be a hop before the pause is sure. They stand
# if neither end of the stretch then moves by more than this.
EARLY_SLACK_SECONDS = 0.07


@dataclass(frozen=True)
class StretchReading:
    stretch: Stretch
    origin: float  # what the words' times count from
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class StretchReader:
    def __init__(self, recogniser: Recognition, audio: AudioBuffer) -> None:
        self.early: StretchReading | None = None  # it may stand for the next whole reading
        self.last: StretchReading | None = None  # the newest one released
        self.cut_at: float | None = None  # where that ended, if the segmenter heard no pause
        self._recogniser, self._audio = recogniser, audio
        self._draft: list[Word] = []  # what has been read and not yet released

    @cached_property
    def _takes_draft(self) -> bool:
        return "draft" in signature(self._recogniser.words).parameters

    def has_read(self, stretch: Stretch) -> bool:
        if not self.early:
            return False
        read = self.early.stretch
        moved = max(abs(stretch.start - read.start), abs(stretch.end - read.end))
        return moved <= EARLY_SLACK_SECONDS

    def resumes(self, stretch: Stretch) -> bool:
        return self.cut_at is not None and stretch.start - self.cut_at < 0.05

    def read(
        self, stretch: Stretch, whole: bool, names: WearerNames | None, released: float
    ) -> StretchReading:
        """All speech has been released as far as that time."""
        early, self.early = self.early if whole and self.has_read(stretch) else None, None
        if early:
            return early
        lull = stretch.start - released - TAIL_SECONDS
        lead = min(max(lull, LEAD_SECONDS), LEAD_AFTER_LULL_SECONDS)
        origin = max(self._audio.start, stretch.start - (0.03 if self.resumes(stretch) else lead))
        samples = self._audio.between(origin, stretch.end + TAIL_SECONDS)
        draft = " ".join(word.text for word in self._draft)
        extra = {"draft": draft} if draft and self._takes_draft else {}
        words = self._draft = self._recogniser.words(samples, not whole, names, **extra)
        if self.last and stretch.start < self.last.stretch.end - TAIL_SECONDS:
            words = without_repeat(words, self.last.words)
        return StretchReading(stretch, origin, words)

    def release(self, reading: StretchReading, cut_at: float | None) -> None:
        self.last, self.cut_at = reading, cut_at
        self._draft = [] if cut_at is None else self._draft[len(reading.words) :]
