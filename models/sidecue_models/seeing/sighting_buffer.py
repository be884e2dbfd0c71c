"""The recent sightings, to be asked about a span of speech."""

from collections import deque

from sidecue_models.seeing.sighting import Sighting

KEPT_SECONDS = 28  # the mean length of the paper's window of ten turns
MOST_SIGHTINGS = 300
STALE_SECONDS = 6  # some glasses send one still every five seconds


class SightingBuffer:
    def __init__(self) -> None:
        self._sightings: deque[Sighting] = deque(maxlen=MOST_SIGHTINGS)

    def add(self, sighting: Sighting) -> None:
        self._sightings.append(sighting)
        while self._sightings[0].time < sighting.time - KEPT_SECONDS:
            self._sightings.popleft()

    def at(self, time: float) -> Sighting | None:
        """The newest sighting up to `time`, unless it is stale."""
        return next(reversed(self.between(time - STALE_SECONDS, time)), None)

    def between(self, start: float, end: float) -> list[Sighting]:
        return [sighting for sighting in self._sightings if start <= sighting.time <= end]
