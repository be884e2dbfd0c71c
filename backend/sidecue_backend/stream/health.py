"""What the server says of a live session's hearing. Times are from any steady clock."""

import math

from sidecue_accessibility.wording import State
from sidecue_bridge.health import BEHIND_SECONDS, NO_AUDIO_SECONDS

FIRST_SOUND_SECONDS = 1.4  # after a start, pause or cut; there is no state until it or sound comes
MISSED_SECONDS = 3.0  # long enough to read


class HealthMonitor:
    def __init__(self, now: float) -> None:
        self._missed_at = -math.inf
        self.start(now)

    def start(self, now: float) -> None:
        """Capture has begun, or gone on after a pause or a cut."""
        self._has_sound, self._sound_due = False, now + FIRST_SOUND_SECONDS

    def sound(self, now: float) -> None:
        """Sound has come that is new and not all zeros."""
        self._has_sound, self._sound_due = True, now + NO_AUDIO_SECONDS

    def miss(self, now: float) -> None:
        """Some sound came and was not heard. Every display shows a state, and not each an error."""
        self._missed_at = now

    def read(self, now: float, lag: float) -> State | None:
        """It is "listening" only while sound is arriving and being heard."""
        if now > self._sound_due:
            return "no_audio"
        if not self._has_sound:
            return None
        is_behind = lag > BEHIND_SECONDS or now - self._missed_at < MISSED_SECONDS
        return "behind" if is_behind else "listening"
