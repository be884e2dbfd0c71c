"""Divides the speech under one label into the two groups that sound least alike."""

from collections.abc import Sequence

import numpy as np

from sidecue_models.people.person import Evidence

# Two decibels count as much as a voice's spread over a second. A wrong division costs nothing,
# since the speaker model judges it.
PER_DECIBEL, ROUNDS = 0.5, 3


def lesser_half(samples: Sequence[Evidence]) -> list[Evidence]:
    """The group with less speech, by k-means from the first principal axis. It may be empty."""
    voiced = [(said, said.voice) for said in samples if said.voice]
    if len(voiced) < 3:
        return []
    points = np.array([[*voice.point, PER_DECIBEL * said.decibels] for said, voice in voiced])
    seconds = np.array([voice.seconds for _, voice in voiced])
    points -= np.average(points, 0, seconds)
    side = points @ np.linalg.svd(points * seconds[:, None] ** 0.5, full_matrices=False)[2][0] > 0
    for _ in range(ROUNDS):
        if side.all() or not side.any():
            return []
        one, other = (np.average(points[half], 0, seconds[half]) for half in (side, ~side))
        side = np.linalg.norm(points - one, axis=1) < np.linalg.norm(points - other, axis=1)
    lesser = side if seconds[side].sum() <= seconds[~side].sum() else ~side
    return [said for (said, _), is_in in zip(voiced, lesser, strict=True) if is_in]
