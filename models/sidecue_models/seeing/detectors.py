"""MediaPipe's face mesh and pose, on single pictures. Sessions share them: they hold no state."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import loading
from sidecue_models.seeing.sighting import Box, Face, Point
from sidecue_models.settings import ModelSettings

MOST_FACES = 8
# MediaPipe's defaults of 0.5 lose heads that are turned well away. Lower still finds false faces.
FACE_CONFIDENCE, MESH_CONFIDENCE = 0.3, 0.25
HEAD_POINTS = {"nose": 1, "left_eye": 263, "right_eye": 33}
BODY_POINTS = {
    "left_shoulder": 11,
    "right_shoulder": 12,
    "left_elbow": 13,
    "right_elbow": 14,
    "left_wrist": 15,
    "right_wrist": 16,
}
RIGHT_CHEEK, LEFT_CHEEK, FOREHEAD, CHIN, UPPER_LIP, LOWER_LIP = 234, 454, 10, 152, 13, 14
MESH_POINTS = 468


class Detectors:
    def __init__(self, settings: ModelSettings) -> None:
        with _system_libraries():
            import mediapipe
            from mediapipe.tasks.python import BaseOptions, vision
            from mediapipe.tasks.python.core.mediapipe_c_bindings import load_raw_library

            from sidecue_models.files.bundles import face_bundle, pose_bundle

            load_raw_library()
        self._mediapipe = mediapipe
        self._lock = Lock()
        self._has_posed = False
        with loading("the face model", "SIDECUE_FACE"):
            face = (settings.face or face_bundle(settings.cache)).read_bytes()
            face_options = vision.FaceLandmarkerOptions(
                BaseOptions(model_asset_buffer=face),
                num_faces=MOST_FACES,
                min_face_detection_confidence=FACE_CONFIDENCE,
                min_face_presence_confidence=MESH_CONFIDENCE,
            )
            self._faces = self._start(vision.FaceLandmarker, face_options)
        try:
            with loading("the pose model", "SIDECUE_POSE"):
                pose = (settings.pose or pose_bundle(settings.cache)).read_bytes()
                pose_options = vision.PoseLandmarkerOptions(BaseOptions(model_asset_buffer=pose))
                self._poses = self._start(vision.PoseLandmarker, pose_options)
        except ModelError:
            self._faces.close()
            raise

    def close(self) -> None:
        """A landmarker that is left open prints a traceback when Python exits."""
        with self._lock:
            self._faces.close()
            self._poses.close()

    def faces(self, picture: Image.Image) -> list[Face]:
        with self._lock:
            meshes = self._faces.detect(self._wrap(picture)).face_landmarks
        faces: list[Face] = []
        for face in (_measure(mesh, picture.height / picture.width) for mesh in meshes):
            if not any(_overlap(face.box, other.box) for other in faces):  # one face, found twice
                faces.append(face)
        return faces

    def body(self, picture: Image.Image, face: Box) -> dict[str, Point]:
        """The visible upper-body keypoints of the person whose face this is.

        On a whole frame the pose model finds a third as many people as on a crop of each.
        """
        left, top, right, bottom = face
        width, height = right - left, bottom - top
        corner = np.maximum((left - 1.3 * width, top - 0.7 * height), 0)
        size = np.minimum((right + 1.3 * width, bottom + 2.8 * height), 1) - corner
        x0, y0, x1, y1 = (np.array([corner, corner + size]) * picture.size).ravel().astype(int)
        if x1 <= x0 or y1 <= y0:
            return {}
        with self._lock, nullcontext() if self._has_posed else _native_log_muted():
            poses = self._poses.detect(self._wrap(picture.crop((x0, y0, x1, y1)))).pose_landmarks
            self._has_posed |= bool(poses)
        for pose in poses:
            points = corner + size * [(mark.x, mark.y) for mark in pose]
            if left < points[0, 0] < right and top < points[0, 1] < bottom:  # not a neighbour
                return {
                    name: (float(points[i, 0]), float(points[i, 1]))
                    for name, i in BODY_POINTS.items()
                    if pose[i].visibility > 0.5
                }
        return {}

    def _wrap(self, picture: Image.Image) -> Any:
        return self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, np.array(picture))

    def _start(self, task: Any, options: Any) -> Any:
        with _native_log_muted():
            landmarker = task.create_from_options(options)
            landmarker.detect(self._wrap(Image.new("RGB", (64, 64))))
        return landmarker


def _overlap(a: Box, b: Box) -> bool:
    shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
    return bool(shared > 0.4 * min(np.subtract(box[2:], box[:2]).prod() for box in (a, b)))


def _measure(mesh: Any, aspect: float) -> Face:
    flat = np.array([(mark.x, mark.y, mark.z) for mark in mesh[:MESH_POINTS]])
    points = flat * (1, aspect, 1)  # (468, 3), all in frame widths
    across = points[LEFT_CHEEK] - points[RIGHT_CHEEK]
    up = points[FOREHEAD] - points[CHIN]
    height = float(np.linalg.norm(up))
    left, top, right, bottom = np.percentile(flat[:, :2], (0, 100), axis=0).ravel().tolist()
    return Face(
        box=(left, top, right, bottom),
        yaw=math.degrees(math.atan2(across[2], math.hypot(*across[:2]))),
        pitch=math.degrees(math.atan2(up[2], math.hypot(*up[:2]))),
        mouth=float((points[UPPER_LIP] - points[LOWER_LIP]) @ up) / height**2,
        keypoints={name: (float(flat[i, 0]), float(flat[i, 1])) for name, i in HEAD_POINTS.items()},
    )


@contextmanager
def _system_libraries() -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError) as error:
        raise ModelError(
            f"MediaPipe needs a system library that is missing: {error}. On Debian or Ubuntu, "
            "run: sudo apt-get install libegl1 libgles2 libgl1 libglib2.0-0"
        ) from error


@contextmanager
def _native_log_muted() -> Iterator[None]:
    """MediaPipe's C++ warns harmlessly as it starts and at its first pose, and has no switch."""
    sys.stderr.flush()
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
