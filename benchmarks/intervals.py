"""Intervals from resampling whole recordings, since a recording's errors go together."""

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


def interval(pairs: ArrayLike) -> np.ndarray:
    """The 95% interval of a share, where each recording gives its part and its whole."""
    parts, wholes = np.random.default_rng(0).choice(pairs, (RESAMPLES, len(pairs))).sum(axis=1).T
    return (
        np.quantile(parts[wholes > 0] / wholes[wholes > 0], [0.025, 0.975])
        if wholes.any()
        else np.zeros(2)
    )
