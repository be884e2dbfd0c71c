"""Every voice at several speeds and in several tones, cut into frames, with its pauses marked."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from itertools import product

import numpy as np
import soundfile
import soxr
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from tools.scenes.table_talk import in_any_tone, through_one_microphone

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.segmentation import STEP_SAMPLES

SPEEDS = (0.78, 0.85, 0.92, 1.0, 1.08, 1.17, 1.27)  # each is nearly another person
TONES = 3
# Levels against a voice's loud frames. Of a pause, the frames within reach of speech are kept.
QUIET, DIP, REACH_FRAMES = 0.07, 0.3, 7


@dataclass(frozen=True)
class Reading:
    """Its places are frames of the whole bank."""

    starts: np.ndarray  # where speech can begin, after a pause or in a dip
    ends: np.ndarray


def decoded(opus: np.ndarray) -> Samples:
    return soundfile.read(BytesIO(opus.tobytes()), dtype="float32")[0]


def bank(voices: list[Samples]) -> tuple[np.ndarray, np.ndarray]:
    """The (frame, sample) of all the speech, and the Reading of each (voice, speed, tone)."""
    evened = through_one_microphone(dict(enumerate(voices)), np.random.default_rng(0))
    jobs = [*product(evened.values(), SPEEDS, range(TONES))]
    with ProcessPoolExecutor() as pool:
        made = [*pool.map(_read, *zip(*jobs, strict=True), range(len(jobs)), chunksize=TONES)]
    firsts = np.cumsum([0, *(len(frames) for frames, _ in made)])
    readings = [
        Reading(at + each.starts, at + each.ends)
        for at, (_, each) in zip(firsts, made, strict=False)
    ]
    shape = len(voices), len(SPEEDS), TONES
    return np.concatenate([frames for frames, _ in made]), np.reshape(readings, shape)


def _read(voice: Samples, speed: float, tone: int, seed: int) -> tuple[np.ndarray, Reading]:
    sound = soxr.resample(voice, RATE * speed, RATE)
    if tone:
        sound = in_any_tone(sound, np.random.default_rng(seed))
    frames = sound[: len(sound) // STEP_SAMPLES * STEP_SAMPLES].reshape(-1, STEP_SAMPLES)
    frames = frames / np.percentile(frames.std(axis=1), 90)
    frames = frames[maximum_filter1d(frames.std(axis=1), 2 * REACH_FRAMES + 1) > QUIET]
    levels = frames.std(axis=1)
    is_dip = (levels < QUIET) | (levels < DIP) & (levels == minimum_filter1d(levels, 9))
    before_speech, after_speech = is_dip[:-1] & ~is_dip[1:], ~is_dip[:-1] & is_dip[1:]
    starts, ends = np.flatnonzero(before_speech), np.flatnonzero(after_speech) + 2
    return frames.astype(np.float16), Reading(starts, ends)
