"""Where to look in each frame: at the known faces always, and for new ones now and then."""

import math
from collections.abc import Collection
from itertools import product

import numpy as np
from PIL import Image

from sidecue_models.seeing.finder import FaceFollower
from sidecue_models.seeing.motion import CameraMotion, Grey, Stillness, in_grey
from sidecue_models.seeing.sighting import WHOLE, Box, Face, Point, overlap

# A face is looked for where it was if the last frame is this recent. Within the shorter time it
# cannot have changed places with another.
FOLLOW_SECONDS, SAME_FACE_SECONDS = 0.6, 0.25
# Between searches of the whole frame: usually, while a face that was lost may turn back, and while
# the camera stays on the people whom it has found.
SEARCH_SECONDS, MISSING_SEARCH_SECONDS, SETTLED_SEARCH_SECONDS = 0.55, 0.15, 1.15
PANNED = 0.05  # of the frame, which may bring another face into it
MISSED_SECONDS = 8.0
HELD_SECONDS = 0.15  # a listener's face is measured in every other frame of ten a second
# The detector misses faces under a twentieth of what it is shown, so it is also shown tiles, in
# turn. A longer sweep is cheaper, and slower to notice someone far off.
TILE_PIXELS, TILE_OVERLAP_PIXELS, SWEEP_SECONDS = 470, 60, 4.0
SMALL_FACE = 0.06  # of the frame's longer side


def tiles(size: tuple[int, int]) -> list[Box]:
    """Overlapping areas that cover a picture, unless it is little larger than one."""
    if max(size) < 1.25 * TILE_PIXELS:
        return []

    def spans(pixels: int) -> list[tuple[float, float]]:
        count = math.ceil((pixels - TILE_OVERLAP_PIXELS) / (TILE_PIXELS - TILE_OVERLAP_PIXELS))
        share = min(TILE_PIXELS / pixels, 1)
        return [(start, start + share) for start in np.linspace(0, 1 - share, max(count, 1))]

    return [(x0, y0, x1, y1) for (y0, y1), (x0, x1) in product(*map(spans, size[::-1]))]


class Scanner:
    def __init__(self, follower: FaceFollower) -> None:
        self._follower = follower
        self._motion, self._stillness = CameraMotion(), Stillness()
        self._faces: list[Face] = []
        self._size = (0, 0)
        self._time = self._searched_at = self._lost_at = -math.inf
        self._measured_at = -math.inf  # when every face last was
        self._most_faces = 0  # since the last was lost
        self._left_by_edge = False  # so it comes back only when the camera turns
        self._swept = 0.0  # tiles so far
        self._panned = 0.0  # since the last search

    def scan(
        self, time: float, picture: Image.Image, small: Image.Image, calm: Collection[int] = ()
    ) -> tuple[list[Face], bool]:
        """The faces, and whether they are known to be the last frame's, in the same order.

        `small` is the picture scaled down. `calm` gives the places, among the last frame's faces,
        of those that need not be measured in every frame.
        """
        if self._is_deserted(time, grey := in_grey(small)):
            return [], True
        elapsed = abs(time - self._time) if picture.size == self._size else math.inf
        self._panned += math.hypot(*(moved := self._motion.shift(grey)))
        is_panning = math.hypot(*moved) > PANNED / 2
        if max(elapsed, abs(time - self._measured_at)) > HELD_SECONDS or is_panning:
            self._measured_at, calm = time, ()
        is_recent = elapsed <= FOLLOW_SECONDS
        faces, lost = self._follow(picture, moved, calm) if is_recent else ([], self._faces)
        is_missing = len(faces) < self._most_faces and time - self._lost_at < MISSED_SECONDS
        is_missing &= self._panned >= PANNED or not self._left_by_edge
        usual = SETTLED_SEARCH_SECONDS if faces and self._panned < PANNED else SEARCH_SECONDS
        interval = MISSING_SEARCH_SECONDS if is_missing else usual
        since_search = abs(time - self._searched_at)
        searches = bool(lost) or elapsed > SAME_FACE_SECONDS or since_search >= interval
        if searches:
            areas = [WHOLE, *self._due_tiles(picture.size, since_search, lost)]
            faces += self._follower.search(picture, areas, faces)
            self._searched_at, self._panned = time, 0.0
        if len(faces) < len(self._faces):
            self._lost_at, self._most_faces = time, len(self._faces)
            self._left_by_edge = all(min(face.box) < 0 or max(face.box) > 1 for face in lost)
        self._faces, self._time, self._size = faces, time, picture.size
        return faces, not searches

    def _is_deserted(self, time: float, grey: Grey) -> bool:
        """Whether all of this very view has been searched, and nobody was in it."""
        if self._faces:
            self._stillness = Stillness()
            return False
        return self._searched_at - self._stillness.since(time, grey) > SWEEP_SECONDS + 1

    def _follow(
        self, picture: Image.Image, shift: Point, calm: Collection[int]
    ) -> tuple[list[Face], list[Face]]:
        """The faces that were found again, as they are now, and those that were not."""
        found: list[Face] = []
        lost: list[Face] = []
        for place, before in enumerate(self._faces):
            face: Face | None = before.moved(*shift, picture.size)
            if face and place not in calm:
                face = self._follower.follow(picture, face.crop) if face.crop else None
            if face and not any(overlap(face.box, other.box) for other in found):
                found.append(face)
            else:
                lost.append(before)
        return found, lost

    def _due_tiles(self, size: tuple[int, int], elapsed: float, lost: list[Face]) -> list[Box]:
        """The sweep's next tiles, and the nearest to each small face that was just lost."""
        every = tiles(size)
        if not every:
            return []
        first = int(self._swept)
        self._swept += len(every) * min(elapsed / SWEEP_SECONDS, 1)
        due = {i % len(every) for i in range(first, int(self._swept))}
        centres = np.reshape(every, (-1, 2, 2)).mean(axis=1)
        for corners in np.reshape([face.box for face in lost], (-1, 2, 2)):
            if (corners[1, 0] - corners[0, 0]) * size[0] < SMALL_FACE * max(size):
                due.add(int(np.linalg.norm(centres - corners.mean(axis=0), axis=1).argmin()))
        return [every[i] for i in sorted(due)]
