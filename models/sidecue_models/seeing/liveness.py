"""Tells a person from a poster, by whether the face has ever blinked, spoken or turned."""

from collections import deque

import numpy as np

from sidecue_models.seeing.sighting import Face

STILL_SECONDS = 15.0  # of being in view
LONGEST_STEP_SECONDS = 5.0  # a longer gap between frames was not spent in view
# The change in yaw, pitch and mouth that is life, in a face of `MEASURED_PIXELS` or more.
LIFE = np.array([10.0, 10.0, 0.025])
MEASURED_PIXELS = 80
BLINK = 0.7  # of the usual gap between the lids


class Liveness:
    def __init__(self) -> None:
        self._has_moved = False
        self._watched_seconds = 0.0
        self._time: float | None = None
        self._recent: deque[tuple[float, float, float, float]] = deque(maxlen=3)
        self._lowest, self._highest = np.full(3, np.inf), np.full(3, -np.inf)

    @property
    def is_still(self) -> bool:
        return not self._has_moved and self._watched_seconds >= STILL_SECONDS

    def add(self, time: float, face: Face, frame_pixels: int) -> None:
        """`frame_pixels` is the frame's height."""
        # The mesh guesses at a face that the frame's edge cuts, and its guesses move.
        if self._has_moved or min(face.box) < 0 or max(face.box) > 1:
            return
        if self._time is not None and 0 < time - self._time <= LONGEST_STEP_SECONDS + 1:
            self._watched_seconds += time - self._time
        self._time = time
        self._recent.append((face.yaw, face.pitch, face.mouth, face.eyelids))
        if len(self._recent) < 3:
            return
        *steady, eyelids = np.median(self._recent, axis=0)  # one wild frame is not life
        self._lowest = np.minimum(self._lowest, steady)
        self._highest = np.maximum(self._highest, steady)
        pixels = (face.box[3] - face.box[1]) * frame_pixels
        noise = max(1, MEASURED_PIXELS / pixels)
        has_blinked = noise == 1 and face.eyelids < BLINK * eyelids
        self._has_moved = bool(has_blinked or (self._highest - self._lowest > noise * LIFE).any())
