"""Sightings of a scene without its video, which would take longer to watch than to hear.

A scene's people are a few hundred photographs. The face finder measures each of them once, with the
mouth closed and open, and the scene's frames are put together from those measurements.
"""

import json
import pickle
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import reenact
from PIL import Image
from reenact import HEIGHT, PAN, SCREEN_PAN, SEAT_X, WIDTH
from tools.scenes import DATA, WORK
from tools.scenes.gaze import Gaze

from sidecue_models.files.cache import build_once
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.sighting import NEIGHBOUR_YAW, Face, Sighting
from sidecue_models.seeing.viewer import LEVEL_PITCHES
from sidecue_models.settings import ModelSettings
from sidecue_models.trace import NO_PICTURE

TRAINING_FACES, HELD_OUT_FACES = [f"p0{n}" for n in range(1, 8)], ["p08", "p09", "p10"]
OPENINGS = (0, 0, 0, 1)  # the closed mouth is measured in several places, to show its jitter
EYES_SPREAD = 7  # degrees, as they measure when they follow the head
Pose = tuple[str, int, int]  # a person, their tilt and their pan


@cache
def measured() -> dict[Pose, list[Face | None]]:
    """Each photograph's face at each of the openings, about x = 0. None where it was not found."""

    def build(path: Path) -> None:
        folder, found, rng = DATA / "faces", defaultdict(list), np.random.default_rng(0)
        mouths = json.loads((folder / "mouths.json").read_text())
        photos = sorted(p for person in TRAINING_FACES for p in folder.glob(f"{person}_*.jpg"))
        with closing(Detectors(ModelSettings())) as detectors:
            for first in range(0, len(photos), 3):
                row = list(zip(photos[first : first + 3], SEAT_X.values(), strict=False))
                for opening in OPENINGS:
                    faces = detectors.faces(_frame(row, mouths, opening, rng))
                    for photo, x in row:
                        person, tilt, pan = photo.stem.split("_")
                        near = [face for face in faces if abs(face.x * WIDTH - x) < 120]
                        face = _shifted(near[0], -x / WIDTH) if near else None
                        found[person, int(tilt[4:]), int(pan[3:])].append(face)
        path.write_bytes(pickle.dumps(dict(found)))

    return pickle.loads(build_once(WORK / "faces.pickle", build).read_bytes())


@cache
def true_angles() -> dict[Pose, list[Face | None]]:
    """The same, as if every face measured as the average one does, with no error."""

    def exactly(face: Face, tilt: int, pan: int) -> Face:
        yaw = np.interp(abs(pan), (0, 45, 90), (0, 38, 56))
        return replace(face, yaw=float(-np.sign(pan) * yaw), pitch=tilt / 2)

    return {
        pose: [face and exactly(face, *pose[1:]) for face in faces]
        for pose, faces in measured().items()
    }


def _frame(row: list, mouths: dict, opening: float, rng: np.random.Generator) -> Image.Image:
    view = np.full((HEIGHT, WIDTH, 3), 186, np.uint8)
    for photo, x in row:
        pixels = cv2.imread(str(photo))
        if opening and photo.name in mouths:
            pixels = reenact.open_mouth(pixels, *mouths[photo.name], opening)
        view[130:360, x - 153 : x + 154] = cv2.resize(
            pixels, (307, 230), None, 0, 0, cv2.INTER_AREA
        )
    move = np.float32([[1, 0, rng.uniform(-1, 1)], [0, 1, rng.uniform(-1, 1)]])
    view = cv2.warpAffine(view, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    Image.fromarray(view[..., ::-1]).save(buffer := BytesIO(), "JPEG", quality=70)
    return Image.open(buffer).convert("RGB")


def _shifted(face: Face, dx: float, **changes: float) -> Face:
    left, top, right, bottom = face.box
    return replace(face, box=(left + dx, top, right + dx, bottom), keypoints={}, **changes)


@dataclass
class _Actor:
    """Somebody who is `lifelike` turns their head less than the photographs do, never holds it
    quite still, has lips that follow the sound only loosely, and sometimes chews or smiles. The
    same turn of the head measures more on some faces than on others, so everybody has a gain.
    Somebody who `is_exact` turns straight to whomever they look at, and has `true_angles`.
    Their gain and the noise of their eyes remain."""

    seat: str
    person: str
    looks: list[tuple[float, float, str]]
    lifelike: bool
    rng: np.random.Generator
    is_exact: bool = False

    def faces(self, times: np.ndarray, loudness: np.ndarray) -> Iterator[Face | None]:
        rng, count = self.rng, len(times)
        level = np.append(loudness, 0)[np.minimum((times * 50).astype(int), len(loudness))]
        opening, sway, gain = np.minimum(1, 5 * level), np.zeros((2, count)), rng.uniform(0.9, 1.35)
        if self.lifelike:
            loose, busy = rng.uniform(0.2, 0.8), np.repeat(rng.random(count) < 0.08, 12)[:count]
            opening = (1 - loose) * opening + loose * (level > 0.01) * rng.random(count)
            opening = opening * rng.uniform(0.6, 1.5) + busy * rng.uniform(0, 0.4, count)
            sway = [np.interp(times, times[::8], rng.normal(0, 3, len(times[::8]))) for _ in "xy"]
            gain = rng.uniform(0.65, 1.2)
            opening *= rng.random() > 0.04  # a mask
        poses = [self._pose(at) for _, _, at in self.looks] + [self._pose("elsewhere")]
        pitches, own_level, eyes = [], 0.0, rng.normal(0, EYES_SPREAD, len(poses))
        photographs = true_angles() if self.is_exact else measured()
        for i, look in enumerate(_current(self.looks, times)):
            *closed, opened = photographs.get(poses[look], [None] * len(OPENINGS))
            if (face := closed[rng.integers(len(closed))]) is None:
                yield None
                continue
            gap = max(0, opened.mouth - face.mouth) if opened else 0
            pitches += [face.pitch] * (abs(face.yaw) < NEIGHBOUR_YAW)
            if i % 10 == 0:
                own_level = np.clip(np.percentile(pitches[-600:] or [0], 75), *LEVEL_PITCHES)
            yield replace(
                face,
                yaw=float(gain * face.yaw + sway[0][i]),
                pitch=float(face.pitch - own_level + sway[1][i]),
                eyes=float(eyes[look]),
                mouth=float(face.mouth + gap * opening[i] * (opening[i] > 0.1)),
            )

    def _pose(self, at: str) -> Pose:
        """As `reenact.Stage` chooses it."""
        rng = self.rng
        if at in PAN[self.seat]:
            pan, tilt = PAN[self.seat][at], rng.choice([0, 0, 0, -15, 15])
        elif at == "table":
            pan, tilt = rng.uniform(-30, 30), rng.choice([-30, -30, -15])
        elif at == "elsewhere":
            pan, tilt = rng.uniform(-60, 60), rng.choice([-15, 0, 15])
        else:
            pan, tilt = SCREEN_PAN[self.seat], rng.choice([0, 15])
        pan = round((pan + rng.normal(0, reenact.PAN_NOISE_DEGREES)) / 15) * 15
        if self.is_exact and at in PAN[self.seat]:  # after the draws, so that the rest is the same
            return self.person, 0, PAN[self.seat][at]
        return self.person, int(tilt), int(np.clip(pan, -90, 90))


def _current(looks: list[tuple[float, float, str]], times: np.ndarray) -> np.ndarray:
    """The first look that holds each time, or one past the last."""
    spans = np.array([*((start, end) for start, end, _ in looks), (-np.inf, np.inf)])
    return ((spans[:, :1] <= times) & (times < spans[:, 1:])).argmax(axis=0)


def sightings(
    truth: dict,
    gaze: Gaze,
    fps: float,
    lifelike: bool,
    rng: np.random.Generator,
    is_exact: bool = False,
) -> list[Sighting]:
    """A track's last digit is its seat's place in `truth["seats"]`. In a `lifelike` take some
    people come into view late, and the tracker takes some for new people after a gap."""
    times, seats = np.arange(0, truth["seconds"], 1 / fps), truth["seats"]
    actors = [
        _Actor(seat, person, gaze[seat], lifelike, rng, is_exact)
        for seat, person in zip(seats, rng.permutation(TRAINING_FACES).tolist(), strict=False)
    ]
    faces = [list(actor.faces(times, truth["loudness"][actor.seat])) for actor in actors]
    late, lost = rng.uniform(0.1, 0.6, (2, len(seats))) * truth["seconds"]
    late[rng.random(len(seats)) > 0.25 * lifelike] = 0
    lost[rng.random(len(seats)) > 0.3 * lifelike] = np.inf
    targets = [at for _, _, at in gaze["wearer"]] + ["elsewhere"]
    found, shift, known = [], 0.0, set()
    for i, look in enumerate(_current(gaze["wearer"], times)):
        goal = {"left": 230, "right": -230}.get(targets[look], 0)
        shift += (goal - shift) * min(1, 1 / fps / 0.35)
        places = {track: (SEAT_X[seat] + shift) / WIDTH for track, seat in enumerate(seats)}
        seen = {
            n + 10 * bool(times[i] > lost[n]): _shifted(face, x)
            for n, x in places.items()
            if 0.03 < x < 0.97 and times[i] >= late[n] and not 0 < lost[n] - times[i] < 3
            if (face := faces[n][i])
        }
        known |= seen.keys()
        found.append(
            Sighting(float(times[i]), seen, {t: places[t % 10] for t in known}, NO_PICTURE)
        )
    return found
