"""MediaPipe's face mesh and iris models, each run on a crop.

MediaPipe's own tasks cannot be told where a face is, and take three times as long for each, so
these run on LiteRT, the interpreter that is inside it.
"""

import math
from threading import Lock

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from PIL import Image

from sidecue_models.seeing.sighting import MARGIN, Crop, Face

Points = NDArray[np.float64]  # (point, 3), in the picture's pixels

MESH_POINTS = 468
HEAD_POINTS = {"nose": 1, "left_eye": 263, "right_eye": 33}
RIGHT_CHEEK, LEFT_CHEEK, FOREHEAD, CHIN, UPPER_LIP, LOWER_LIP = 234, 454, 10, 152, 13, 14
TOP_OF_LIPS, BOTTOM_OF_LIPS = 0, 17
# The mesh draws lips on a mask too, but the picture has no contrast there. Bare mouths in 320
# photographs and frames of real people measure 0.24 or more.
COVERED = 0.17
UPPER_LIDS, LOWER_LIDS = [159, 386], [145, 374]
# A face that sits this far from where its crop expected it, in crop sides, is measured again.
OFF_CENTRE = 0.045
SMALLEST_CROP_PIXELS = 16

EYE_MARGIN = 2.3  # the iris model was trained on crops of this many eye widths
EYE_WIDTH = 0.31  # of the distance between the eyes' outer corners
OUTER_CORNER, INNER_CORNER, LOWER_LID, UPPER_LID = 0, 8, 4, 12
SMALLEST_EYE_PIXELS, WIDEST_YAW, SHUT = 12, 35, 0.12
# A least-squares fit on rendered heads. The iris stands out from the eye's corners, so it seems to
# move when only the head does.
DEGREES_PER_EYE_WIDTH, DEGREES_PER_HEAD_DEGREE = 150, -0.1


class _Landmarker:
    def __init__(self, model: bytes) -> None:
        cv2.setNumThreads(1)
        self._lock = Lock()
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._interpreter.allocate_tensors()
        [given] = self._interpreter.get_input_details()
        self._input, self._side = given["index"], int(given["shape"][1])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def _run(self, picture: Image.Image, affine: Points) -> list[Points]:
        """The flat outputs, for the pixels that `affine` (2, 3) maps the model's input to."""
        corners = affine @ [[0, 0, self._side, self._side], [0, self._side] * 2, [1] * 4]
        x0, y0 = map(int, np.clip(corners.min(axis=1) - 1, 0, np.subtract(picture.size, 1)))
        x1, y1 = map(int, np.clip(corners.max(axis=1) + 2, 1, picture.size))
        to_part = affine.copy()  # OpenCV counts from the middle of a pixel
        to_part[:, 2] += affine[:, :2].sum(axis=1) / 2 - (x0 + 0.5, y0 + 0.5)
        pixels = cv2.warpAffine(
            np.asarray(picture.crop((x0, y0, x1, y1))),
            to_part,
            (self._side, self._side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        given = pixels[None] * np.float32(1 / 255)
        with self._lock:
            self._interpreter.set_tensor(self._input, given)
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(i).ravel().astype(float) for i in self._outputs]

    def _affine(self, crop: Crop, mirrored: bool = False) -> Points:
        cos, sin, flip = math.cos(crop.roll), math.sin(crop.roll), -1 if mirrored else 1
        turn = np.array([[flip * cos, -sin], [flip * sin, cos]]) * crop.side / self._side
        return np.column_stack([turn, (crop.x, crop.y) - turn.sum(axis=1) * self._side / 2])


class Mesh(_Landmarker):
    def fit(self, picture: Image.Image, crop: Crop, confidence: float, tries: int) -> Face | None:
        """The face in or near the crop, if the mesh is so confident of one and settles on it.

        Off the crop's centre a face measures wrongly, so each try starts where the last one ended.
        """
        for _ in range(tries):
            affine = self._affine(crop)
            mesh, presence, *_ = self._run(picture, affine)
            if presence[0] < math.log(confidence / (1 - confidence)):
                break
            points = mesh.reshape(-1, 3)[:MESH_POINTS]
            flat = points[:, :2] @ affine[:, :2].T + affine[:, 2]
            points = np.column_stack([flat, points[:, 2] * crop.side / self._side])
            used, crop = crop, _around(points)
            if crop.side < SMALLEST_CROP_PIXELS:
                break
            moved = math.dist((used.x, used.y, used.side / 2), (crop.x, crop.y, crop.side / 2))
            if moved < OFF_CENTRE * crop.side:
                return _measure(points, picture, crop)
        return None


class Irises(_Landmarker):
    def yaw(self, picture: Image.Image, face: Face) -> float:
        """Degrees that the eyes add to the head's yaw. 0 if they are shut, turned off or tiny."""
        offset = self._offset(picture, face)
        if offset is None:
            return 0.0
        return DEGREES_PER_EYE_WIDTH * offset + DEGREES_PER_HEAD_DEGREE * face.yaw

    def _offset(self, picture: Image.Image, face: Face) -> float | None:
        """How far the irises are from the middle of the eyes, in eye widths, to the right."""
        right, left = (
            np.multiply(face.keypoints[k], picture.size) for k in ("right_eye", "left_eye")
        )
        across = left - right
        width, roll = EYE_WIDTH * math.hypot(*across), math.atan2(across[1], across[0])
        if width < SMALLEST_EYE_PIXELS or abs(face.yaw) > WIDEST_YAW:
            return None
        offsets = []
        for corner, inwards in (
            (right, 1),
            (left, -1),
        ):  # the model knows one eye, so one is mirrored
            x, y = corner + inwards * across * EYE_WIDTH / 2
            affine = self._affine(Crop(x, y, EYE_MARGIN * width, roll), mirrored=inwards < 0)
            rim, iris = (points.reshape(-1, 3)[:, :2] for points in self._run(picture, affine))
            along = rim[INNER_CORNER] - rim[OUTER_CORNER]
            if math.dist(rim[UPPER_LID], rim[LOWER_LID]) < SHUT * math.hypot(*along):
                return None
            offsets.append(
                inwards * ((iris[0] - rim[OUTER_CORNER]) @ along / (along @ along) - 0.5)
            )
        return float(np.mean(offsets))


def _around(points: Points) -> Crop:
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    across = points[HEAD_POINTS["left_eye"]] - points[HEAD_POINTS["right_eye"]]
    x, y = ((low + high) / 2).tolist()
    return Crop(x, y, MARGIN * float(max(high - low)), math.atan2(across[1], across[0]))


def _mouth_contrast(points: Points, picture: Image.Image) -> float:
    """The spread of colour down the middle of the mouth, as a share of its brightness."""
    top, bottom = points[TOP_OF_LIPS, :2], points[BOTTOM_OF_LIPS, :2]
    places = top + np.linspace(-0.25, 1.25, 13)[:, None] * (bottom - top)
    inside = np.clip(places, 0, np.subtract(picture.size, 1)).astype(int).tolist()
    colours = np.array([picture.getpixel((x, y)) for x, y in inside], float)
    return float(np.ptp(colours, axis=0).max() / (colours.mean() + 1))


def _measure(points: Points, picture: Image.Image, crop: Crop) -> Face:
    flat = points[:, :2] / picture.size
    across = points[LEFT_CHEEK] - points[RIGHT_CHEEK]
    up = points[FOREHEAD] - points[CHIN]
    per_height = up / (up @ up)
    left, top, right, bottom = np.append(flat.min(axis=0), flat.max(axis=0)).tolist()
    return Face(
        box=(left, top, right, bottom),
        yaw=math.degrees(math.atan2(across[2], math.hypot(*across[:2]))),
        pitch=math.degrees(math.atan2(up[2], math.hypot(*up[:2]))),
        mouth=float((points[UPPER_LIP] - points[LOWER_LIP]) @ per_height),
        keypoints={name: (float(flat[i, 0]), float(flat[i, 1])) for name, i in HEAD_POINTS.items()},
        eyelids=float((points[UPPER_LIDS] - points[LOWER_LIDS]).mean(axis=0) @ per_height),
        crop=crop,
        is_covered=_mouth_contrast(points, picture) < COVERED,
    )
