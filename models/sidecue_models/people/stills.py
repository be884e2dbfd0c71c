"""Whose lips were parted while a voice spoke, in frames too far apart to show them move."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from sidecue_models.seeing.sighting import Sighting

APART_SECONDS = 0.7  # a frame that follows another sooner is part of a video
KEPT_STILLS = 240  # twenty minutes, at one every five seconds
EDGE_SECONDS = 0.1  # at either end of some speech, the mouth may be closed
FEWEST_STILLS = 3  # of a face, to know how its closed mouth measures
# The log odds that a face speaks rise with its lips' gap, in face heights above its lower quartile.
# They are rounded from the training scenes. Real speakers in the GRID corpus give much the same.
EVEN_GAP, GAP_WEIGHT, LEAST_ODDS, MOST_ODDS = 0.005, 200.0, -1.1, 2.2
LISTENING_ODDS = -0.7  # what a listener usually gets
BOUND = 3.0  # on their sum, since a head that stays turned measures wrongly in every still


class Stills:
    """One still says little, so they are kept and weighed against all of a voice's speech. That
    also counts a still that arrives after the turn that it shows."""

    def __init__(self) -> None:
        self._gaps: deque[tuple[float, dict[int, float]]] = deque(maxlen=KEPT_STILLS)
        self._seen_at = -np.inf

    def add(self, sighting: Sighting) -> None:
        if sighting.time - self._seen_at >= APART_SECONDS:
            bare = (each for each in sighting.faces.items() if not each[1].is_covered)
            self._gaps.append((sighting.time, {track: face.mouth for track, face in bare}))
        elif self._gaps and self._gaps[-1][0] == self._seen_at:
            self._gaps.pop()  # it was a video's first frame
        self._seen_at = sighting.time

    def odds(self, spans: Sequence[tuple[float, float]]) -> dict[int, float]:
        """By track: the log odds that this face spoke in all these spans."""
        by_track = defaultdict[int, list[tuple[float, bool]]](list)
        for time, gaps in self._gaps:
            is_during = any(
                start + EDGE_SECONDS < time < end - EDGE_SECONDS for start, end in spans
            )
            for track, gap in gaps.items():
                by_track[track].append((gap, is_during))
        return {
            track: _odds(seen)
            for track, seen in by_track.items()
            if len(seen) >= FEWEST_STILLS and any(is_during for _, is_during in seen)
        }


def _odds(seen: list[tuple[float, bool]]) -> float:
    """Lips that seem parted at other times too, as a smile's do, count for less."""
    gaps, is_during = map(np.array, zip(*seen, strict=True))
    odds = np.clip(GAP_WEIGHT * (gaps - np.percentile(gaps, 25) - EVEN_GAP), LEAST_ODDS, MOST_ODDS)
    otherwise = odds[~is_during]
    excess = max(0, np.median(otherwise) - LISTENING_ODDS) if len(otherwise) > 1 else 0
    return float(np.clip((odds[is_during] - excess).sum(), -BOUND, BOUND))
