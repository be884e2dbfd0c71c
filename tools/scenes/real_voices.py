"""Real people's speech, from LibriSpeech and speechocean762, split by speaker."""

import csv
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr
from scipy.ndimage import maximum_filter1d
from tools.scenes import DATA
from tools.scenes.room import recorded
from tools.scenes.speech import LEVEL

from sidecue_models.hearing.acoustics import LOUDNESS_HOP, loudness
from sidecue_models.hearing.audio_buffer import RATE, Samples


@dataclass(frozen=True)
class Reader:
    files: tuple[str, ...]
    speed: float = 1.0  # played faster or slower, a voice is nearly another person's

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.files[0].encode()) % 4 == 0

    @property
    def has_much(self) -> bool:
        """About 45 s of speech, where the others have 12."""
        return len(self.files) > 1

    def speech(self) -> Samples:
        """All that they say, without the pauses."""
        sound = np.concatenate([_unpaused(recorded(file)) for file in self.files])
        return soxr.resample(sound * LEVEL / sound.std(), RATE * self.speed, RATE)


@cache
def readers(held_out: bool) -> list[Reader]:
    clips = defaultdict(list)
    with (DATA / "voices/speechocean/clips.csv").open() as table:
        for row in csv.DictReader(table):
            clips[row["speaker"]].append(f"voices/speechocean/{row['file']}")
    books = sorted((DATA / "voices/librispeech").glob("*.opus"))
    files = [*map(tuple, clips.values()), *((f"voices/librispeech/{b.name}",) for b in books)]
    return [reader for reader in map(Reader, files) if reader.is_held_out == held_out]


def _unpaused(sound: Samples) -> Samples:
    levels = loudness(sound)
    is_kept = maximum_filter1d(levels, 6) > 0.12 * np.percentile(levels, 90)
    return sound[: len(levels) * LOUDNESS_HOP][np.repeat(is_kept, LOUDNESS_HOP)]
