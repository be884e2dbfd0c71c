"""Who is speaking when: turns the segmenter's sliding windows into stretches of one voice."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.segmentation import STEP_SAMPLES

STEP = STEP_SAMPLES / RATE
HOP_FRAMES = 7
HOP_SAMPLES = HOP_FRAMES * STEP_SAMPLES  # 118 ms, a whole number of frames so that windows align
KEPT_FRAMES = round(12 / STEP)
EDGE_SECONDS = 0.041  # from the middle of a window's last frame to the window's end
SPEAKING = 0.5
# The segmenter doubts a second voice. This was chosen on the training conversations.
SPEAKING_UNDER = 0.35
# 0.12 s. The segmenter holds a voice for about 0.1 s more, and every cue waits for both. With less,
# sentences are cut between words.
PAUSE_FRAMES = 7
PAUSE_SAMPLES = PAUSE_FRAMES * STEP_SAMPLES
SHORTEST_FRAMES = 9  # 0.15 s, under the length of any word
SHORTEST_OVERLAP_FRAMES = 18  # 0.3 s; briefer ones are mostly the segmenter's doubt over a voice
REACH_BACK_FRAMES = 40  # how much of a speaker's start is read from under the last speaker's end


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    lane: int  # the segmenter's own speaker, which holds for a few seconds only
    closed: bool  # the speaker has paused
    overlapped: float  # share of it in which somebody else speaks too
    buried: float = 0.0  # seconds by which it began before `start`, under somebody else's speech
    shared: tuple[tuple[float, float], ...] = ()  # the spans in which somebody else speaks too


class SpeakerActivity:
    """Each moment of speech is offered until `release` passes it, and never after."""

    def __init__(self) -> None:
        self._activity = np.zeros((0, 0), np.float32)  # (frame, lane), newest last
        self._newest = 0.0  # time of the last frame
        self.released = -np.inf
        self._holder: int | None = None  # lane of the last stretch released
        self._released_by_lane: dict[int, float] = {}
        self._bridged: tuple[int, float, float] | None = None  # a lane, and a pause of its
        self.spoken_until = -np.inf  # by anybody

    def update(self, window_end: float, window: NDArray[np.float32], hops: int) -> None:
        """Take the activity of a window that ends so many hops after the last."""
        new = hops * HOP_FRAMES
        if not self._activity.size:
            self._activity = np.zeros((KEPT_FRAMES, window.shape[1]), np.float32)
        self._newest = window_end - EDGE_SECONDS
        self._activity = np.roll(self._activity, -new, axis=0)
        known = self._activity[-len(window) : -new]
        _, order = linear_sum_assignment(known.T @ window[:-new], maximize=True)
        window = window[:, order]
        # The newest window has heard the most of what followed, so it weighs the most.
        known[:] = 0.4 * known + 0.6 * window[:-new]
        self._activity[-new:] = window[-new:]
        if (spoken := np.flatnonzero((self._activity > SPEAKING).any(axis=1))).size:
            self.spoken_until = float(self._times()[spoken[-1]])

    def bridge(self, stretch: Stretch, seconds: float) -> None:
        """If its voice goes on within this time, the pause is part of the stretch."""
        self._bridged = stretch.lane, stretch.end, stretch.end + seconds

    def current(self) -> Stretch | None:
        """The earliest stretch that has not been released."""
        speaking, times = self._speaking(), self._times()
        fresh = int(np.searchsorted(times, self.released + STEP / 2))
        runs = [
            (first, -last, lane != self._holder, lane)  # while two speak on, the first keeps it
            for lane in range(speaking.shape[1])
            for first, last in _runs(speaking[:, lane], max(fresh, self._first_fresh(lane, times)))
            if last - first >= SHORTEST_FRAMES
        ]
        if not runs:
            return None
        first, negated_last, _, lane = min(runs)
        last = -negated_last
        crowded = speaking.sum(axis=1) > 1
        if lane != self._holder:
            limit = max(0, first - REACH_BACK_FRAMES)
            while first > limit and speaking[first - 1, lane] and crowded[first - 1]:
                first -= 1
        every = self._with_those_under(speaking)
        under = (every[:, lane] & (every.sum(axis=1) > 1))[:first]
        began = _runs(np.append(under, True), min(self._first_fresh(lane, times), first))[-1][0]
        return Stretch(
            start=float(times[first]),
            end=float(times[last - 1]),
            lane=lane,
            closed=len(speaking) - last >= PAUSE_FRAMES,
            overlapped=float(crowded[first:last].mean()),
            buried=STEP * (first - began),
            shared=tuple(
                (float(times[a]), float(times[b - 1])) for a, b in _runs(crowded[:last], first)
            ),
        )

    def overlapped(self, going: Stretch | None = None) -> Iterator[Stretch]:
        """Speech that lay wholly under what has been released, or under the stretch that is still
        `going`. Each stretch is given once."""
        speaking, times = self._with_those_under(self._speaking()), self._times()
        for lane in range(speaking.shape[1]):
            covered = self.released
            if going and lane != going.lane:
                covered = max(covered, going.end - PAUSE_FRAMES * STEP)
            for first, last in _runs(speaking[:, lane], self._first_fresh(lane, times)):
                start, end = float(times[first]), float(times[last - 1])
                if end > covered or len(speaking) - last < PAUSE_FRAMES:
                    break
                self._released_by_lane[lane] = end
                share = float((speaking[first:last].sum(axis=1) > 1).mean())
                if last - first >= SHORTEST_OVERLAP_FRAMES and share > 0.5:
                    yield Stretch(start, end, lane, closed=True, overlapped=share)

    def release(self, until: float, lane: int) -> None:
        self.released, self._holder = max(until, self.released + STEP), lane
        self._released_by_lane[lane] = self.released
        self._bridged = None

    def _first_fresh(self, lane: int, times: NDArray[np.float64]) -> int:
        return int(np.searchsorted(times, self._released_by_lane.get(lane, -np.inf) + STEP / 2))

    def _times(self) -> NDArray[np.float64]:
        return self._newest - STEP * np.arange(len(self._activity), dtype=float)[::-1]

    def _with_those_under(self, speaking: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return speaking | (self._activity > SPEAKING_UNDER) & speaking.any(axis=1, keepdims=True)

    def _speaking(self) -> NDArray[np.bool_]:
        speaking = self._activity > SPEAKING
        if self._bridged:
            lane, *pause = self._bridged
            first, last = np.searchsorted(self._times(), pause)
            if (later := np.flatnonzero(speaking[first:last, lane])).size:
                speaking[first : first + later[-1], lane] = True
        return speaking


def _runs(speaking: NDArray[np.bool_], fresh: int) -> list[tuple[int, int]]:
    """First and one-past-last frame of each run from `fresh` on, bridging short gaps."""
    frames = fresh + np.flatnonzero(speaking[fresh:])
    groups = np.split(frames, 1 + np.flatnonzero(np.diff(frames) > PAUSE_FRAMES))
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if group.size]
