"""Who is shown as speaking. The models' guess may change three times a second; this does not."""

import math
from dataclasses import dataclass, replace

from sidecue_accessibility.settings import Direction

# Set by hand. Raising one is calmer, and later.
SURE_TO_SHOW = 0.6
HOLD_SECONDS = 1.0  # what is shown stays this long, unless the speech stops
SOMEONE_SECONDS = 0.75  # of a doubtful voice, before it is shown as "Someone"


@dataclass(frozen=True)
class Speaker:
    player: str | None  # None for "Someone"
    direction: Direction | None
    confidence: float


class SteadySpeaker:
    """Each method says whether `shown` has changed."""

    def __init__(self) -> None:
        self.shown: Speaker | None = None
        self._changed_at = self._speech_start = -math.inf

    def guess(self, speaker: Speaker, start: float, now: float) -> bool:
        """A guess at the speech that began at `start`."""
        if speaker.confidence < SURE_TO_SHOW or speaker.player is None:
            is_same_speech = self.shown and start < self._speech_start + SOMEONE_SECONDS
            if is_same_speech or now - start < SOMEONE_SECONDS:
                return False
            if self.shown and speaker.player == self.shown.player:
                return False
            speaker = Speaker(None, None, speaker.confidence)
        shown = self.shown
        if shown and shown.player == speaker.player:
            self._speech_start = start
            if speaker.direction == shown.direction:
                return False
        if shown and shown.player and now - self._changed_at < HOLD_SECONDS:
            return False
        self.shown, self._changed_at, self._speech_start = speaker, now, start
        return True

    def clear(self) -> bool:
        shown, self.shown = self.shown, None
        return shown is not None

    def merge(self, source: str, into: str) -> bool:
        if not (self.shown and self.shown.player == source):
            return False
        self.shown = replace(self.shown, player=into)
        return True
