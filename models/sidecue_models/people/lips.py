"""Which of the faces in view is speaking, by how its lips move with the sound."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sidecue_models.hearing.acoustics import LOUDNESS_HOP, loudness
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.speech import Speech
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

STEP_SECONDS = 0.08  # between the frames compared, so that a faster camera measures the same
FEWEST_STEPS, ENOUGH_STEPS = 3, 8
# A logistic fit on voiced re-enactments of IS1006b, rounded. From frame to frame a speaking mouth's
# gap changes by 0.01 face heights and a listening one's by 0.002, but the mesh of a turned head
# jitters nearly as much as speech. Moving in time with the sound tells the two apart.
MOVING, MOTION_WEIGHT, YAW_WEIGHT = 0.0048, 3.0, 0.055
MOST_SYNCHRONY = 3.5  # re-enacted lips follow loudness more closely than real ones
BOUND = 6.0


@dataclass(frozen=True)
class Glimpse:
    """What the faces did during some speech."""

    lips: dict[int, float]  # by track: the log odds that this face spoke
    facing_camera: float  # share of the faces


def watch(lookback: SightingBuffer, speech: Speech) -> Glimpse:
    start = speech.stretch.start
    span: list[Sighting] = []
    for sighting in lookback.between(start - 0.05, speech.stretch.end + 0.05):
        if not span or sighting.time - span[-1].time >= STEP_SECONDS:
            span.append(sighting)

    levels = speech.loudness if speech.samples is None else loudness(speech.samples)

    def level(sighting: Sighting) -> float:
        at = round((sighting.time - start) * RATE / LOUDNESS_HOP)
        near = np.zeros(0) if levels is None else levels[max(0, at - 1) : max(0, at + 3)]
        return float(np.sqrt(np.square(near).mean())) if len(near) else 0.0

    steps: dict[int, list[tuple[float, float, float]]] = {}
    for before, after in pairwise(span):
        louder = level(after) - level(before)
        for track in before.faces.keys() & after.faces.keys():
            a, b = before.faces[track], after.faces[track]
            if b.is_steady_since(a) and not (a.is_covered or b.is_covered):
                steps.setdefault(track, []).append((b.mouth - a.mouth, louder, abs(b.yaw)))
    lips = {track: _evidence(seen) for track, seen in steps.items() if len(seen) >= FEWEST_STEPS}
    turned = [face.is_towards_camera for sighting in span for face in sighting.faces.values()]
    return Glimpse(lips, sum(turned) / max(len(turned), 1))


def _evidence(steps: list[tuple[float, float, float]]) -> float:
    wider, louder, yaw = np.transpose(steps)
    correlation = wider @ louder / (np.linalg.norm(wider) * np.linalg.norm(louder) + 1e-12)
    synchrony = np.clip(correlation * math.sqrt(len(steps)), -1, MOST_SYNCHRONY)
    motion = math.log(max(np.abs(wider).mean(), 1e-4) / MOVING)
    evidence = MOTION_WEIGHT * min(motion, 1.7) + synchrony - YAW_WEIGHT * yaw.mean()
    return float(np.clip(evidence, -BOUND, BOUND) * min(1, len(steps) / ENOUGH_STEPS))
