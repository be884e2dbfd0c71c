"""MediaPipe's face and pose models. Sessions share them: they hold no state."""

import math
import os
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import loading
from sidecue_models.seeing.sighting import MARGIN, WHOLE, Box, Crop, Face, Point, overlap
from sidecue_models.seeing.without_plots import plots_postponed
from sidecue_models.settings import ModelSettings

MOST_FACES = 8
# MediaPipe's defaults of 0.5 lose heads that are turned well away. Lower still finds false faces.
FACE_CONFIDENCE, MESH_CONFIDENCE = 0.3, 0.25
# Without the detector's word for it, the mesh must be surer.
FOLLOWING_CONFIDENCE = 0.9
PART_CONFIDENCE = 0.998  # in a part of the picture, every small pattern has its chance to be a face
DETECTOR_PIXELS = 192
BODY_POINTS = {
    "left_shoulder": 11,
    "right_shoulder": 12,
    "left_elbow": 13,
    "right_elbow": 14,
    "left_wrist": 15,
    "right_wrist": 16,
}


class Detectors:
    def __init__(self, settings: ModelSettings) -> None:
        with _system_libraries():
            with plots_postponed():
                import mediapipe
            from mediapipe.tasks.python import BaseOptions, vision
            from mediapipe.tasks.python.core.mediapipe_c_bindings import load_raw_library

            from sidecue_models.files.bundles import face_bundle, iris_model, pose_bundle
            from sidecue_models.seeing.landmarks import Irises, Mesh

            load_raw_library()
        self._mediapipe = mediapipe
        self._lock = Lock()
        self._has_posed = False
        with loading("the face model", "SIDECUE_FACE"):
            with zipfile.ZipFile(settings.face or face_bundle(settings.cache)) as bundle:
                detector = bundle.read("face_detector.tflite")
                mesh = bundle.read("face_landmarks_detector.tflite")
            iris = iris_model(settings.cache).read_bytes()
            with _native_log_muted():
                self._mesh, self._irises = Mesh(mesh), Irises(iris)
            face_options = vision.FaceDetectorOptions(
                BaseOptions(model_asset_buffer=detector), min_detection_confidence=FACE_CONFIDENCE
            )
            self._faces = self._start(vision.FaceDetector, face_options)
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
        """The faces that are over a twentieth of the picture's width."""
        return self.search(picture, [WHOLE], [])

    def search(
        self, picture: Image.Image, areas: Sequence[Box], known: Sequence[Face]
    ) -> list[Face]:
        """The faces in these areas that are not known. A smaller area shows smaller faces."""
        faces = list(known)
        for area in areas:
            confidence = MESH_CONFIDENCE if area == WHOLE else PART_CONFIDENCE
            for crop in self._detect(picture, area):
                x, y = crop.x / picture.width, crop.y / picture.height
                boxes = [face.box for face in faces]
                if len(faces) >= MOST_FACES or any(a < x < c and b < y < d for a, b, c, d in boxes):
                    continue
                face = self._mesh.fit(picture, crop, confidence, tries=4)
                if face and not any(overlap(face.box, box) for box in boxes):  # found twice
                    faces.append(face)
        return faces[len(known) :]

    def follow(self, picture: Image.Image, crop: Crop) -> Face | None:
        """The face that was in this crop a moment ago, unless it has gone."""
        return self._mesh.fit(picture, crop, FOLLOWING_CONFIDENCE, tries=2)

    def eyes(self, picture: Image.Image, face: Face) -> float:
        """Degrees of yaw that the eyes add to the head's, or 0 if they do not show."""
        return self._irises.yaw(picture, face)

    def body(self, picture: Image.Image, face: Box) -> dict[str, Point]:
        """The visible upper-body keypoints of the person whose face this is.

        On a whole frame the pose model finds a third as many people as on a crop of each.
        """
        left, top, right, bottom = face
        width, height = right - left, bottom - top
        corner = np.maximum((left - 1.3 * width, top - 0.7 * height), 0)
        size = np.minimum((right + 1.3 * width, bottom + 2.8 * height), 1) - corner
        x0, y0, x1, y1 = map(int, (np.array([corner, corner + size]) * picture.size).flat)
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

    def _detect(self, picture: Image.Image, area: Box) -> Iterator[Crop]:
        x0, y0, x1, y1 = (np.reshape(area, (2, 2)) * picture.size).ravel().astype(int).tolist()
        step = max(1, max(x1 - x0, y1 - y0) // DETECTOR_PIXELS)
        part = picture.reduce(step, (x0, y0, x1, y1))
        with self._lock:
            detections = self._faces.detect(self._wrap(part)).detections
        for detection in detections:
            box, (right_eye, left_eye, *_) = detection.bounding_box, detection.keypoints
            across = (left_eye.x - right_eye.x) * part.width
            yield Crop(
                x0 + step * (box.origin_x + box.width / 2),
                y0 + step * (box.origin_y + box.height / 2),
                step * MARGIN * max(box.width, box.height),
                math.atan2((left_eye.y - right_eye.y) * part.height, across),
            )

    def _wrap(self, picture: Image.Image) -> Any:
        return self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, np.array(picture))

    def _start(self, task: Any, options: Any) -> Any:
        with _native_log_muted():
            landmarker = task.create_from_options(options)
            landmarker.detect(self._wrap(Image.new("RGB", (64, 64))))
        return landmarker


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
