"""Which frames are worth the models' time. Frames are shed before any cue is late."""

import math

from sidecue_bridge.health import BEHIND_SECONDS

LEAD_SECONDS = 30.0  # a frame this far ahead of the sound has a wrong time
# With this much sound waiting, a frame a second is let through: enough to follow faces, and not
# lips. The referent model gets no new one. Lower frees the processor sooner, and loses both
# whenever a turn is being decided.
THIN_SECONDS = 1.0
THINNED_INTERVAL = 1.0
# Once hearing takes this share of real time, bursts of speech queue up. Five frames a second
# still show lips, and the referent model gets none.
STRAINED_EFFORT, STRAINED_INTERVAL = 0.6, 0.19


class FrameThrottle:
    def __init__(self) -> None:
        self._last = -math.inf

    def admits(
        self, time: float, sound_until: float, waiting_seconds: float, is_strained: bool = False
    ) -> bool:
        interval = STRAINED_INTERVAL if is_strained else 0
        if waiting_seconds >= THIN_SECONDS:
            interval = THINNED_INTERVAL
        is_due = self._last + interval < time < sound_until + LEAD_SECONDS
        if not is_due or waiting_seconds >= BEHIND_SECONDS:
            return False
        self._last = time
        return True
