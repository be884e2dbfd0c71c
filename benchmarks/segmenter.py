"""The segmenter's errors, frame by frame, with our adapter and without it.

    python -m benchmarks.segmenter

It scores the newest 2 s of each window, which are what a live session acts on. The intervals are
95%, from resampling whole recordings.
"""

from collections.abc import Iterator

import numpy as np
from benchmarks.intervals import interval
from benchmarks.speaking.recordings import ami_clips, sound
from scipy.optimize import linear_sum_assignment
from tools.scenes.catalogue import entries
from tools.scenes.record import sound_of

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.segmentation import (
    FIRST_FRAME_SAMPLES,
    STEP_SAMPLES,
    WINDOW_FRAMES,
    WINDOW_SAMPLES,
    Segmenter,
    pretrained_checkpoint,
)
from sidecue_models.hearing.speaker_activity import SPEAKING
from sidecue_models.settings import ModelSettings

NEWEST_FRAMES = 120
SETS = ("voices-test", "everyday-test", "varied-test", "meetings-test")
Recording = tuple[Samples, list[dict]]


def recordings(name: str) -> Iterator[Recording]:
    for entry in entries(name):
        scene = entry.scene()
        yield sound_of(entry, scene), [*map(vars, scene.turns)]


def errors(segmenter: Segmenter, recording: Recording) -> np.ndarray:
    """The frames that are missed, false and confused, and those of true speech."""
    (samples, turns), total = recording, np.zeros(4)
    speakers = sorted({turn["speaker"] for turn in turns})
    for first in range(0, len(samples) - WINDOW_SAMPLES, NEWEST_FRAMES * STEP_SAMPLES):
        times = (first + FIRST_FRAME_SAMPLES + STEP_SAMPLES * np.arange(WINDOW_FRAMES)) / RATE
        true = np.zeros((WINDOW_FRAMES, len(speakers)))
        for turn in turns:
            at = slice(*times.searchsorted((turn["start"], turn["end"])))
            true[at, speakers.index(turn["speaker"])] = 1
        activity = segmenter.activity(samples[first : first + WINDOW_SAMPLES])
        who, lanes = linear_sum_assignment(true.T @ activity, maximize=True)
        true, found = true[-NEWEST_FRAMES:], activity[-NEWEST_FRAMES:] > SPEAKING
        spoke, heard = true.sum(axis=1), found.sum(axis=1)
        both, right = np.minimum(spoke, heard).sum(), (true[:, who] * found[:, lanes]).sum()
        total += spoke.sum() - both, heard.sum() - both, both - right, spoke.sum()
    return total


def main() -> None:
    choices = {"without": pretrained_checkpoint(), "with": None}
    segmenters = {k: Segmenter(ModelSettings(segmentation=name)) for k, name in choices.items()}
    real = ((sound(clip), turns) for clip, turns in ami_clips().items())
    for name, some in ({"Real AMI clips": real} | {n: recordings(n) for n in SETS}).items():
        found = np.array([[errors(s, r) for s in segmenters.values()] for r in some])
        print(f"{name}, {len(found)} recordings")
        for title, (*parts, whole) in zip(segmenters, found.sum(axis=0), strict=True):
            missed, false, confused = 100 * np.array(parts) / whole
            print(f"  {title}: {sum(parts) / whole:.1%}, of which", end=" ")
            print(f"{missed:.1f} missed, {false:.1f} false, {confused:.1f} confused")
        changes = np.diff(found[..., :3].sum(axis=2))[:, 0]
        low, high = interval(np.transpose([changes, found[:, 0, 3]]))
        print(f"  the change: {low:+.1%} to {high:+.1%}", flush=True)


if __name__ == "__main__":
    main()
