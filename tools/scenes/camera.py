"""Films a written conversation, and watches the film with the live seeing stage."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
import reenact
from PIL import Image
from reenact import SEATS
from tools.scenes import DATA
from tools.scenes.conversations import Scene, seeded
from tools.scenes.gaze import Manner, gaze_of

from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.load_shedding import FrameThrottle
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.seeing.finder import FaceFinder
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.viewer import Viewer, decode


class Stage(reenact.Stage):
    """It leaves a seat empty if nobody has it, and draws each portrait only once."""

    def __init__(self, cast: dict[str, str], gaze: dict, seed: int) -> None:
        super().__init__(DATA / "faces", cast, gaze, seed)
        self._drawn: dict[tuple, np.ndarray] = {}

    def portrait(self, seat: str, time: float, openness: float) -> np.ndarray:
        if seat not in self.cast:
            return np.full((230, 307, 3), 186, np.uint8)
        if (key := (seat, self.target(seat, time), round(openness, 1))) not in self._drawn:
            self._drawn[key] = super().portrait(seat, time, key[-1])
        return self._drawn[key]


def watched(
    scene: Scene,
    sound: Samples,
    faces: list[str],
    is_lively: bool,
    finder: FaceFinder,
    fps: int = 10,
) -> Iterator[Sighting]:
    """Of the frames that a server would look at."""
    rng = seeded(scene.title, "film")
    gaze = gaze_of(scene.turns, scene.seats, Manner.lively(rng) if is_lively else Manner(), rng)
    cast = dict(zip(scene.seats, rng.permutation(faces).tolist(), strict=False))
    stage, viewer, throttle = Stage(cast, gaze, rng.integers(999)), Viewer(finder), FrameThrottle()
    before = 0.0
    for at in range(0, int(scene.seconds * RATE), RATE // fps):
        throttle.hear(Audio(time := at / RATE, sound[at : at + RATE // fps]))
        if throttle.admits(time, time, waiting_seconds=0):
            levels = {seat: scene.tracks[seat][at : at + 640].std() for seat in scene.seats}
            openness = {seat: min(1.0, 5 * float(levels.get(seat, 0))) for seat in SEATS}
            pixels, before = stage.frame(time, time - before, openness), time
            Image.fromarray(pixels[..., ::-1]).save(jpeg := BytesIO(), "JPEG", quality=70)
            yield viewer.see(time, decode(jpeg.getvalue()))
