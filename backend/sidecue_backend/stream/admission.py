"""Whether one more session would make the cues late, judged by the sessions that are running."""

import math
import os
from collections.abc import Sequence
from statistics import fmean

MEMORY_SECONDS = 20.0  # of sound: several turns, so that one long one refuses nobody
# At 1 the models fall behind for good. Speech comes in bursts, so turns queue well before that:
# 0.8 is the usual rule for a queue, and was not fitted.
MOST_EFFORT = 0.8


class Effort:
    """The seconds that hearing has lately taken for each second of sound, waits included."""

    def __init__(self) -> None:
        self.value = 0.0

    def note(self, sound_seconds: float, spent_seconds: float) -> None:
        kept = math.exp(-sound_seconds / MEMORY_SECONDS)
        self.value = self.value * kept + spent_seconds / MEMORY_SECONDS


def has_time(efforts: Sequence[float], cores: int) -> bool:
    """`efforts` are those of the live sessions that are hearing now. The first is always let in.

    A newcomer slows the others only once there are more sessions than cores.
    """
    if not efforts:
        return True
    slowing = max(len(efforts) + 1, cores) / max(len(efforts), cores)
    return fmean(efforts) * slowing <= MOST_EFFORT


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
