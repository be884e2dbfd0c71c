"""Keeps one number on each face while the camera moves and people leave its view."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from sidecue_models.seeing.appearance import Look, blend, difference
from sidecue_models.seeing.sighting import Box

MOST_TRACKS = 12
# A face counts once it has been seen for this long, with few frames missed. A flicker is nobody.
CONFIRM_SECONDS, MOST_MISSED = 0.25, 1
# Costs, in units of `appearance.difference`. On the training faces, a face differs from its owner's
# usual look by 0.11 (95% are under 0.19), and from another person's by 0.26.
NEW_TRACK_COST = 0.31
# Somebody else may take the seat of a face that has been away, so then its look alone must match.
# On the training faces, 2% of returns differ by more than this, as do two strangers in three.
AWAY_SECONDS, MOST_RETURNING_DIFFERENCE = 4.0, 0.23
MOVED_COST = 0.1  # the most that a wrong place costs, so that looks win when people swap seats
STAYED_BONUS = 0.2  # a face that is where one was a moment ago is that face, however it turns
TURN_COST = 0.02  # for a camera that turns by a frame's width in a second


@dataclass
class _Track:
    place: NDArray[np.float64]  # (x, y) in the newest frame, kept up while out of view
    look: Look
    first_seen: float
    seen: float
    looked_at: float  # when its look was last taken
    sightings: int = 0
    missed: int = 0  # frames in a row

    @property
    def is_confirmed(self) -> bool:
        return self.seen - self.first_seen >= CONFIRM_SECONDS


class Tracker:
    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}
        self._numbers = count()
        self._time = 0.0

    @property
    def places(self) -> dict[int, float]:
        """The x of each confirmed track."""
        return {n: float(t.place[0]) for n, t in self._tracks.items() if t.is_confirmed}

    def update(self, time: float, boxes: list[Box], looks: list[Look]) -> list[int]:
        """The track of each box."""
        self._age()
        corners = np.reshape(boxes, (-1, 2, 2))
        centres, widths = corners.mean(axis=1), corners[:, 1, 0] - corners[:, 0, 0]
        matches = self._match(time, centres, widths, looks) if boxes and self._tracks else {}
        self._turn_camera({n: centres[i] for i, n in matches.items()})
        for i, look in enumerate(looks):
            if i not in matches:
                matches[i] = next(self._numbers)
                self._tracks[matches[i]] = _Track(centres[i], look, time, time, time)
            track = self._tracks[matches[i]]
            track.sightings, track.missed = track.sightings + 1, 0
            share = max(1 / track.sightings, min(0.3, (time - track.looked_at) / 10))
            track.place, track.look = centres[i], blend(track.look, look, share)
            track.seen = track.looked_at = time
        if boxes:
            self._time = time
        return [matches[i] for i in range(len(boxes))]

    def carry(self, time: float, boxes: dict[int, Box]) -> None:
        """Move tracks whose faces were followed from the last frame, and so need no matching."""
        self._age()
        centres = {n: np.reshape(box, (2, 2)).mean(axis=0) for n, box in boxes.items()}
        self._turn_camera(centres)
        for number, centre in centres.items():
            if track := self._tracks.get(number):
                track.place, track.seen, track.missed, self._time = centre, time, 0, time

    def _turn_camera(self, centres: dict[int, NDArray[np.float64]]) -> None:
        """Those out of view move as the ones in view did."""
        if moves := [centres[n] - t.place for n, t in self._tracks.items() if n in centres]:
            shift = np.median(moves, axis=0)
            for track in self._tracks.values():
                track.place = track.place + shift

    def _match(
        self,
        time: float,
        centres: NDArray[np.float64],
        widths: NDArray[np.float64],
        looks: list[Look],
    ) -> dict[int, int]:
        """Try each camera shift that puts some track on some face, and keep the best fit."""
        numbers, tracks = list(self._tracks), self._tracks.values()
        unlike = np.array([[difference(look, t.look) for t in tracks] for look in looks])
        is_away = np.array([t.missed > 1 and time - t.seen > AWAY_SECONDS for t in tracks])
        unlike[is_away & (unlike > MOST_RETURNING_DIFFERENCE)] = np.inf
        offsets = centres[:, None] - np.array([t.place for t in tracks])  # (face, track, 2)
        elapsed = max(time - self._time, 0.05)
        stayed = np.array([STAYED_BONUS * (0.3 + 0.7 * (time - t.seen < 2)) for t in tracks])
        fits = []
        for shift in [np.zeros(2), *offsets.reshape(-1, 2)]:
            faces_away = np.linalg.norm(offsets - shift, axis=-1) / np.median(widths)
            moved = np.clip(faces_away - 0.7, 0, 1)
            # Some shift puts any lone face on any track, which proves nothing.
            anchored = not shift.any() or (moved < 0.5).any(axis=1).sum() > 1
            cost = unlike + MOVED_COST * moved - anchored * stayed * (1 - moved)
            gain = np.maximum(NEW_TRACK_COST - cost, 0)
            rows, columns = linear_sum_assignment(gain, maximize=True)
            total = gain[rows, columns].sum() - TURN_COST * np.linalg.norm(shift) / elapsed
            pairs = zip(rows.tolist(), columns.tolist(), strict=True)
            fits.append((total, {i: numbers[j] for i, j in pairs if gain[i, j] > 0}))
        return max(fits, key=lambda fit: fit[0])[1]

    def _age(self) -> None:
        for track in self._tracks.values():
            track.missed += 1
        kept = [
            (number, track)
            for number, track in self._tracks.items()
            if track.is_confirmed or track.missed <= MOST_MISSED + 1
        ]
        kept.sort(key=lambda item: item[1].seen)
        self._tracks = dict(kept[-MOST_TRACKS:])
