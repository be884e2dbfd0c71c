"""Finds the time in which a session had nothing to hear."""

from collections.abc import Iterator

from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.observer import Gap

SHORTEST_SECONDS = 2.0  # the wearer is told after this long too


class GapFinder:
    def __init__(self) -> None:
        self._received_until = 0.0
        self._sound_until: float | None = 0.0  # None in a pause, where silence is no gap

    def hear(self, audio: Audio) -> Iterator[Gap]:
        if self._sound_until is not None:
            if audio.time - self._received_until >= SHORTEST_SECONDS:
                yield from self.until(audio.time)
                self._sound_until = audio.time
            elif audio.samples.any():
                yield from self.until(audio.time)
            self._received_until = audio.end
            if audio.samples.any():
                self._sound_until = audio.end

    def pause(self, time: float) -> Iterator[Gap]:
        yield from self.until(time)
        self._sound_until = None

    def go_on(self, time: float) -> None:
        if self._sound_until is None:
            self._sound_until = self._received_until = time

    def until(self, time: float) -> Iterator[Gap]:
        """The gaps between the last sound and `time`."""
        if self._sound_until is None:
            return
        zeros = Gap(self._sound_until, self._received_until, "zeros")
        for gap in (zeros, Gap(self._received_until, time, "lost")):
            if gap.end - gap.start >= SHORTEST_SECONDS:
                yield gap
