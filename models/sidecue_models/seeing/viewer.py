"""One session's seeing: pictures in, sightings out."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from sidecue_models.errors import DataError
from sidecue_models.seeing.appearance import look_of
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.sighting import NEIGHBOUR_YAW, Face, Point, Sighting
from sidecue_models.seeing.tracker import Tracker

MOST_PIXELS = 50_000_000
WORKING_SIZE = (1280, 1280)
KEPT_SIZE = (320, 192)
# Pose costs more for one person than the faces of all, so it takes them in turn, this far apart.
POSE_EVERY_SECONDS = 0.5
BODY_HOLDS_SECONDS = 3.0
# A level head measures differently with the shape of the face and the height of the camera: real
# people who look into one measure as low as -9 degrees.
LEVEL_PITCHES = (-9, 0)


def decode(jpeg: bytes, mirrored: bool = False) -> Image.Image:
    """The picture upright, and left to right as the wearer sees the room."""
    try:
        picture = Image.open(BytesIO(jpeg), formats=["JPEG"])
        if picture.width * picture.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        picture.thumbnail(WORKING_SIZE)
        upright = ImageOps.exif_transpose(picture).convert("RGB")
    except Image.DecompressionBombError:
        raise DataError(f"A frame may have at most {MOST_PIXELS:,} pixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise DataError("A frame must be a whole JPEG picture.") from error
    return ImageOps.mirror(upright) if mirrored else upright


def scaled(picture: Image.Image) -> Image.Image:
    scale = min(np.divide(KEPT_SIZE, picture.size))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return picture.resize(size, Image.Resampling.BOX)


@dataclass
class _Person:
    posed_at: float = -math.inf  # when their pose was last looked for,
    body_at: float = -math.inf  # and last found
    body: dict[str, Point] = field(default_factory=dict)  # from the face's centre, to follow it
    pitches: deque[float] = field(default_factory=lambda: deque(maxlen=600))

    def completed(self, face: Face) -> Face:
        """The face with its body, and with its pitch taken from this person's own level."""
        if abs(face.yaw) < NEIGHBOUR_YAW:
            self.pitches.append(face.pitch)
        level = np.clip(np.percentile(self.pitches or [0], 75), *LEVEL_PITCHES)
        keypoints = face.keypoints | _moved(self.body, face, +1)
        return replace(face, pitch=face.pitch - float(level), keypoints=keypoints)


class Viewer:
    def __init__(self, detectors: Detectors) -> None:
        self._detectors = detectors
        self._tracker = Tracker()
        self._people: dict[int, _Person] = {}

    def see(self, time: float, picture: Image.Image) -> Sighting:
        found = self._detectors.faces(picture)
        boxes = [face.box for face in found]
        tracks = self._tracker.update(time, boxes, [look_of(picture, face) for face in found])
        places = self._tracker.places
        faces = {track: face for track, face in zip(tracks, found, strict=True) if track in places}
        self._people = {track: self._people.get(track) or _Person() for track in places}
        for track in self._due_for_pose(time, list(faces)):
            person, points = self._people[track], self._detectors.body(picture, faces[track].box)
            person.posed_at = time
            if points or time - person.body_at > BODY_HOLDS_SECONDS:
                person.body, person.body_at = _moved(points, faces[track], -1), time
        faces = {track: self._people[track].completed(face) for track, face in faces.items()}
        return Sighting(time, faces, places, scaled(picture))

    def _due_for_pose(self, time: float, tracks: list[int]) -> list[int]:
        if new := [track for track in tracks if self._people[track].posed_at < 0]:
            return new
        if all(time - person.posed_at >= POSE_EVERY_SECONDS for person in self._people.values()):
            return sorted(tracks, key=lambda track: self._people[track].posed_at)[:1]
        return []


def _moved(points: dict[str, Point], face: Face, sign: int) -> dict[str, Point]:
    dx, dy = sign * face.x, sign * (face.box[1] + face.box[3]) / 2
    return {name: (x + dx, y + dy) for name, (x, y) in points.items()}
