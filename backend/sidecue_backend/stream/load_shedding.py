"""What a server gives up when its models cannot keep pace. Everything of the kind is decided here.

In order: newcomers, frames, the referent model's pictures, and last a session's own old sound.
Everyone's sound comes before anyone's frames, so frames go by the session that is furthest behind.
"""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Protocol

import numpy as np

from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.admission import has_time
from sidecue_backend.stream.inbox import Inbox
from sidecue_backend.stream.observer import Gap
from sidecue_bridge.health import BEHIND_SECONDS
from sidecue_models.hearing.audio_buffer import RATE

LEAD_SECONDS = 30.0  # a frame this far ahead of the sound has a wrong time
# With this much sound waiting, a frame a second is let through: enough to follow faces, and not
# lips. The referent model gets no new one. Lower frees the processor sooner, and loses both
# whenever a turn is being decided.
THIN_SECONDS = 1.0
THINNED_INTERVAL = 1.0
# Once hearing takes this share of real time, bursts of speech queue up. Five frames a second
# still show lips, and the referent model gets none.
STRAINED_EFFORT, STRAINED_INTERVAL = 0.6, 0.19
# In a quiet room there are no lips to read, so frames are thinned until the sound stirs again.
HUSH_SECONDS, HUSH_INTERVAL, LULL_SECONDS = 2.5, 0.45, 15.0
EMPTY_INTERVAL = 2.0  # while nobody is in view either
# Waking for each message is most of what a quiet room costs, so there they are left to gather for
# this long. No turn can end so soon after the quiet does.
DOZE_SECONDS = 0.3
LEVEL_SAMPLES, ROOM_LEVELS, STIR = RATE // 10, 100, 1.8  # against the quietest of the last 10 s


class Load(Protocol):
    """One live session's hearing."""

    @property
    def waiting_seconds(self) -> float: ...

    @property
    def effort(self) -> float | None: ...


class FrameThrottle:
    def __init__(self) -> None:
        self.is_empty = False  # of people, as the camera last saw the room
        self._last = -math.inf
        self._levels: deque[float] = deque(maxlen=ROOM_LEVELS)
        self._unmeasured = np.zeros(0, np.float32)
        self._stirred_at = math.inf  # until there is sound to judge by, every frame is wanted

    def hear(self, audio: Audio) -> None:
        """Note when the sound last rose above the room's own."""
        samples = np.append(self._unmeasured, audio.samples)
        count = len(samples) // LEVEL_SAMPLES
        self._unmeasured = samples[count * LEVEL_SAMPLES :]
        for left in range(count, 0, -1):
            level = float(samples[(count - left) * LEVEL_SAMPLES :][:LEVEL_SAMPLES].std())
            self._levels.append(level)
            if level > STIR * min(self._levels) or self._stirred_at == math.inf:
                after = len(self._unmeasured) + (left - 1) * LEVEL_SAMPLES
                self._stirred_at = audio.end - after / RATE

    def is_hushed(self, sound_until: float) -> bool:
        return sound_until - self._stirred_at > HUSH_SECONDS

    def admits(
        self, time: float, sound_until: float, waiting_seconds: float, is_strained: bool = False
    ) -> bool:
        interval = STRAINED_INTERVAL if is_strained else 0
        if is_hushed := self.is_hushed(sound_until):
            interval = HUSH_INTERVAL
        if waiting_seconds >= THIN_SECONDS or sound_until - self._stirred_at > LULL_SECONDS:
            interval = THINNED_INTERVAL
        if is_hushed and self.is_empty:
            interval = EMPTY_INTERVAL
        is_due = self._last + interval < time < sound_until + LEAD_SECONDS
        if not is_due or waiting_seconds >= BEHIND_SECONDS:
            return False
        self._last = time
        return True


class LoadShedder:
    """One for a server. Only live sessions count as load, and only they give anything up."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._loads: set[Load] = set()
        self._hearing = self._seeing = 0  # jobs that are on a core now
        self._core_freed = asyncio.Event()

    @contextmanager
    def watching(self, load: Load) -> Iterator[None]:
        self._loads.add(load)
        try:
            yield
        finally:
            self._loads.remove(load)

    def admits_session(self) -> bool:
        return has_time(self._efforts, self._cores)

    def admits_frame(self, throttle: FrameThrottle, time: float, sound_until: float) -> bool:
        return throttle.admits(time, sound_until, self._waiting_seconds, self._is_strained)

    @property
    def is_hurried(self) -> bool:
        """Whether the referent model is to go without new pictures."""
        return self._is_strained or self._waiting_seconds >= THIN_SECONDS

    def shed_sound(self, inbox: Inbox) -> Gap | None:
        """A session with a full inbox skips to the present."""
        return inbox.skip() if inbox.is_full else None

    @contextmanager
    def hearing(self) -> Iterator[None]:
        """Sound takes a core at once."""
        self._hearing += 1
        try:
            yield
        finally:
            self._hearing -= 1
            self._core_freed.set()

    @asynccontextmanager
    async def seeing(self) -> AsyncIterator[None]:
        """A frame waits for a core that nobody's sound is using."""
        while self._hearing + self._seeing >= self._cores:
            self._core_freed.clear()
            await self._core_freed.wait()
        self._seeing += 1
        try:
            yield
        finally:
            self._seeing -= 1
            self._core_freed.set()

    @property
    def _efforts(self) -> list[float]:
        return [effort for load in self._loads if (effort := load.effort) is not None]

    @property
    def _is_strained(self) -> bool:
        return max(self._efforts, default=0) > STRAINED_EFFORT

    @property
    def _waiting_seconds(self) -> float:
        return max((load.waiting_seconds for load in self._loads), default=0)
