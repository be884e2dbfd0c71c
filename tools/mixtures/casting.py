"""Plans a window of talk: a real meeting's timing, and who says which frames of the bank."""

from collections.abc import Iterator

import numpy as np
from tools.mixtures.voices import SPEEDS, TONES, Reading
from torch.utils.data import IterableDataset, get_worker_info

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.segmentation import LANES, STEP_SAMPLES, WINDOW_FRAMES

LEAD_FRAMES, TAIL_FRAMES = 24, 3  # what is said just before a window echoes in it
FRAMES = LEAD_FRAMES + WINDOW_FRAMES + TAIL_FRAMES
# Shares of the windows: with a second stretch of talk on top, and with voices that are alike.
CROWDED, ALIKE = 0.25, 0.08
LONGEST_PIECE = 150  # in frames
REMARK_DB, SHORT_REMARK_DB, SHORT_FRAMES = 2.0, -3.0, 45  # a "yeah" is said softly
SYNTHETIC_WEIGHT = 2.5  # those few voices are the only ones that converse


class Casting(IterableDataset):
    """Gives the place in the bank, and the gain, of each (speaker, frame)."""

    def __init__(self, readings: np.ndarray, meetings: list[np.ndarray], synthetic: int) -> None:
        """The first so many voices are `synthetic`."""
        self._readings = readings
        self._meetings = [
            np.rint(each * (RATE / STEP_SAMPLES, RATE / STEP_SAMPLES, 1)).astype(int)
            for each in meetings
        ]
        shares = np.sqrt([len(each.starts) for each in readings[:, 0, 0]])
        shares[:synthetic] *= SYNTHETIC_WEIGHT
        self._shares = np.cumsum(shares / shares.sum())

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rng = np.random.default_rng(get_worker_info().seed)
        while True:
            places, gains = np.zeros((LANES, FRAMES), int), np.zeros((LANES, FRAMES), np.float32)
            for lane in zip(places, gains, self._timing(rng), self._cast(rng), strict=False):
                _fill(*lane, rng)
            yield places, gains

    def _timing(self, rng: np.random.Generator) -> list[list[tuple[int, int]]]:
        """Each speaker's turns."""
        speakers = []
        for _ in range(1 + (rng.random() < CROWDED)):
            turns = self._meetings[rng.integers(len(self._meetings))]
            near = turns[rng.integers(len(turns)), 0] - rng.integers(-FRAMES // 2, FRAMES)
            first = near if rng.random() < 0.6 else rng.integers(turns[-1, 1])
            some = turns[(turns[:, 1] > first) & (turns[:, 0] < first + FRAMES)]
            speakers += [(some[some[:, 2] == n, :2] - first).tolist() for n in {*some[:, 2]}]
        return [speakers[i] for i in rng.permutation(len(speakers))[:LANES]]

    def _cast(self, rng: np.random.Generator) -> list[np.ndarray]:
        if rng.random() < ALIKE:
            voice = self._readings[self._shares.searchsorted(rng.random())]
            return [*voice[rng.permutation(np.arange(rng.integers(2), len(SPEEDS), 2))]]
        voices = dict.fromkeys(self._shares.searchsorted(rng.random(4 * LANES)))
        return [self._readings[voice, rng.binomial(len(SPEEDS) - 1, 0.5)] for voice in voices]


def _fill(
    places: np.ndarray, gains: np.ndarray, turns: list, tones: np.ndarray, rng: np.random.Generator
) -> None:
    """One speaker's frames. A turn may begin before the window, and end after it."""
    free = -LONGEST_PIECE // 2
    for start, end in turns:
        if (start := max(start, free)) >= min(end, FRAMES):
            continue
        said = _said(tones[rng.integers(TONES)], min(end, FRAMES + 40) - start, rng)
        free, at = start + len(said), start + np.arange(len(said))
        is_in = (at >= 0) & (at < FRAMES)
        places[at[is_in]] = said[is_in]
        decibels = rng.normal(SHORT_REMARK_DB * (len(said) < SHORT_FRAMES), REMARK_DB)
        gains[at[is_in]] = 10 ** (decibels / 20)


def _said(reading: Reading, frames: int, rng: np.random.Generator) -> np.ndarray:
    """About so many frames, which start and end between words where they can."""
    pieces = []
    while frames > 8 or not pieces:
        wanted = min(max(frames, 12), LONGEST_PIECE)
        usable = max(1, reading.starts.searchsorted(reading.ends[-1] - wanted))
        start = reading.starts[rng.integers(usable)]
        end = reading.ends[
            min(reading.ends.searchsorted(start + wanted - 4), len(reading.ends) - 1)
        ]
        pieces.append(np.arange(start, max(start + 1, min(end, start + wanted + 30))))
        frames -= len(pieces[-1])
    return np.concatenate(pieces)
