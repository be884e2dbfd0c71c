"""One session's seeing: pictures in, sightings out."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from sidecue_models.errors import DataError
from sidecue_models.seeing.appearance import look_of
from sidecue_models.seeing.finder import FaceFinder, FaceFollower
from sidecue_models.seeing.liveness import Liveness
from sidecue_models.seeing.scanning import Scanner
from sidecue_models.seeing.sighting import NEIGHBOUR_YAW, Face, Point, Sighting
from sidecue_models.seeing.tracker import Tracker

MOST_PIXELS = 50_000_000
WORKING_SIZE = (1280, 1280)
KEPT_SIZE = (320, 192)
# Pose costs more for one person than the faces of all, so it takes them in turn, this far apart.
POSE_EVERY_SECONDS = 4.0
BODY_HOLDS_SECONDS = 15.0
EYES_EVERY_SECONDS = 0.25  # a glance at someone lasts about a second
# Only a speaker's eyes are weighed, so they are read only for this long after the lips have moved.
EYES_WANTED_SECONDS = 2.0
LIPS_MOVED, LIPS_STEP_SECONDS = 0.008, 0.3  # in face heights, between frames at most so far apart
CALM_SECONDS = 1.0  # lips that have been still for so long are a listener's
# While nobody speaks there are no lips to read: the time between frames with and without faces.
QUIET_SECONDS, EMPTY_SECONDS = 0.45, 0.95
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
        ImageOps.exif_transpose(picture, in_place=True)
        upright = picture if picture.mode == "RGB" else picture.convert("RGB")  # it would copy
    except Image.DecompressionBombError:
        raise DataError(f"A frame may have at most {MOST_PIXELS:,} pixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise DataError("A frame must be a whole JPEG picture.") from error
    return ImageOps.mirror(upright) if mirrored else upright


def scaled(picture: Image.Image) -> Image.Image:
    scale = min(np.divide(KEPT_SIZE, picture.size))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return picture.resize(size, Image.Resampling.BOX, reducing_gap=1.0)


@dataclass
class _Person:
    posed_at: float = -math.inf  # when their pose was last looked for,
    body_at: float = -math.inf  # and last found
    body: dict[str, Point] = field(default_factory=dict)  # from the face's centre, to follow it
    pitches: deque[float] = field(default_factory=lambda: deque(maxlen=600))
    eyes_at: float = -math.inf
    eyes: float = 0.0
    liveness: Liveness = field(default_factory=Liveness)
    seen_at: float = -math.inf
    face: Face | None = None
    stirred_at: float = -math.inf

    def may_be_speaking(self, time: float, face: Face) -> bool:
        """It is asked at every frame. Lips that cannot be read may be moving."""
        before = self.face if abs(time - self.seen_at) <= LIPS_STEP_SECONDS else None
        self.seen_at, self.face = time, face
        if before is None or face.is_covered or _has_spoken(before, face):
            self.stirred_at = time
        return time - self.stirred_at < EYES_WANTED_SECONDS

    def is_calm(self, time: float) -> bool:
        return time - self.stirred_at > CALM_SECONDS

    def completed(self, face: Face) -> Face:
        """The face with its body, and with its pitch taken from this person's own level."""
        if abs(face.yaw) < NEIGHBOUR_YAW:
            self.pitches.append(face.pitch)
        usual = sorted(self.pitches)[3 * len(self.pitches) // 4] if self.pitches else 0
        level = min(max(usual, LEVEL_PITCHES[0]), LEVEL_PITCHES[1])
        keypoints = face.keypoints | _moved(self.body, face, +1)
        return replace(face, pitch=face.pitch - level, keypoints=keypoints, eyes=self.eyes)


class Viewer:
    def __init__(self, detectors: FaceFinder) -> None:
        self._detectors = detectors
        self._follower = detectors if isinstance(detectors, FaceFollower) else None
        self._scanner = Scanner(self._follower) if self._follower else None
        self._tracker = Tracker()
        self._people: dict[int, _Person] = {}
        self._tracks: list[int] = []  # of the last frame's faces, confirmed or not
        self._time = -math.inf

    def look(
        self, time: float, jpeg: bytes, mirrored: bool = False, closely: bool = True
    ) -> Sighting | None:
        """Decode a frame and see it. Unless `closely`, most frames are passed over, giving None."""
        interval = QUIET_SECONDS if self._tracks else EMPTY_SECONDS
        if not closely and 0 <= time - self._time < interval:
            return None
        return self.see(time, decode(jpeg, mirrored))

    def see(self, time: float, picture: Image.Image) -> Sighting:
        small = scaled(picture)
        if self._scanner:
            people = enumerate(map(self._people.get, self._tracks))
            calm = [place for place, person in people if person and person.is_calm(time)]
            found, were_followed = self._scanner.scan(time, picture, small, calm)
        else:
            found, were_followed = self._detectors.faces(picture), False
        boxes = [face.box for face in found]
        if were_followed:
            self._tracker.carry(time, dict(zip(self._tracks, boxes, strict=True)))
        else:
            looks = [look_of(picture, face) for face in found]
            self._tracks = self._tracker.update(time, boxes, looks)
        self._time, places = time, self._tracker.places
        faces = {n: face for n, face in zip(self._tracks, found, strict=True) if n in places}
        self._people = {track: self._people.get(track) or _Person() for track in places}
        for track in self._due_for_pose(time, list(faces)):
            person, points = self._people[track], self._detectors.body(picture, faces[track].box)
            person.posed_at = time
            if points or time - person.body_at > BODY_HOLDS_SECONDS:
                person.body, person.body_at = _moved(points, faces[track], -1), time
        for track, face in faces.items():
            person = self._people[track]
            person.liveness.add(time, face, picture.height)
            if not person.may_be_speaking(time, face):
                person.eyes = 0.0
            elif self._follower and time - person.eyes_at >= EYES_EVERY_SECONDS:
                person.eyes, person.eyes_at = self._follower.eyes(picture, face), time
        faces = {track: self._people[track].completed(face) for track, face in faces.items()}
        still = frozenset(n for n, person in self._people.items() if person.liveness.is_still)
        return Sighting(time, faces, places, small, still)

    def _due_for_pose(self, time: float, tracks: list[int]) -> list[int]:
        if new := [track for track in tracks if self._people[track].posed_at < 0]:
            return new
        if all(time - person.posed_at >= POSE_EVERY_SECONDS for person in self._people.values()):
            return sorted(tracks, key=lambda track: self._people[track].posed_at)[:1]
        return []


def _has_spoken(before: Face, face: Face) -> bool:
    return face.is_steady_since(before) and abs(face.mouth - before.mouth) > LIPS_MOVED


def _moved(points: dict[str, Point], face: Face, sign: int) -> dict[str, Point]:
    dx, dy = sign * face.x, sign * (face.box[1] + face.box[3]) / 2
    return {name: (x + dx, y + dy) for name, (x, y) in points.items()}
