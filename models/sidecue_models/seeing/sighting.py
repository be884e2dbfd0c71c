"""What one camera frame showed. Places are fractions of its width and height."""

import math
from dataclasses import dataclass, replace

from PIL import Image

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom
WHOLE: Box = (0, 0, 1, 1)
MARGIN = 1.5  # a face's crop, in face sizes; the mesh was trained on such

# On the training faces, heads turned by 0, 15, 30 and 60 degrees measure 0, 13, 25 and 43 (each
# give or take 6), and heads lowered by 15 and 30 degrees measure -5 and -14.
CAMERA_YAW, NEAR_YAW, NEIGHBOUR_YAW, DOWN_PITCH = 10, 18, 35, -10
STEADY_DEGREES = 8  # a mouth that changes with a turn of the head has not spoken


@dataclass(frozen=True)
class Crop:
    """A square of a picture, in pixels, which may be rotated and may reach past the edges."""

    x: float  # of its centre
    y: float
    side: float
    roll: float = 0.0  # radians, clockwise


@dataclass(frozen=True)
class Face:
    box: Box
    yaw: float  # degrees away from the camera, positive towards the image's right
    pitch: float  # degrees, positive upwards; in a sighting, from this person's own level
    mouth: float  # gap between the lips, in face heights
    keypoints: dict[str, Point]  # the head's, and the upper body's where it is known
    eyes: float = 0.0  # degrees of yaw that the eyes add to the head's; 0 where they do not show
    eyelids: float = 0.0  # gap between the lids, in face heights
    crop: Crop | None = None  # where to follow it in the next frame, if the finder can
    is_covered: bool = False  # the mouth does not show, so `mouth` says nothing

    @property
    def x(self) -> float:
        return (self.box[0] + self.box[2]) / 2

    def is_steady_since(self, before: "Face") -> bool:
        return math.hypot(self.yaw - before.yaw, self.pitch - before.pitch) < STEADY_DEGREES

    def moved(self, dx: float, dy: float, size: tuple[int, int]) -> "Face":
        """By these shares of a picture of this size."""
        (left, top, right, bottom), crop = self.box, self.crop
        return replace(
            self,
            box=(left + dx, top + dy, right + dx, bottom + dy),
            keypoints={name: (x + dx, y + dy) for name, (x, y) in self.keypoints.items()},
            crop=crop and replace(crop, x=crop.x + dx * size[0], y=crop.y + dy * size[1]),
        )

    @property
    def is_towards_camera(self) -> bool:
        return abs(self.yaw) < NEAR_YAW and self.pitch >= DOWN_PITCH


@dataclass(frozen=True)
class Sighting:
    time: float
    faces: dict[int, Face]  # by track
    places: dict[int, float]  # every known track's x, outside 0 to 1 when it is out of view
    picture: Image.Image  # scaled down to what the referent model reads
    still: frozenset[int] = frozenset()  # tracks that have never moved, such as a poster's


def overlap(a: Box, b: Box) -> bool:
    """Whether two boxes share so much that they hold one face."""
    width, height = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    smaller = min((right - left) * (bottom - top) for left, top, right, bottom in (a, b))
    return max(width, 0) * max(height, 0) > 0.4 * smaller
