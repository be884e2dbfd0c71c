"""What a person looks like: the colours of their hair, face and clothes."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from sidecue_models.seeing.sighting import Face

Look = NDArray[np.float64]  # (region, channel, bin); a region outside the frame is NaN

# Left, top, right and bottom, in face sizes from the face's top left corner: the hair,
# the part of the face that a mask or a hand leaves free, and the clothes.
REGIONS = ((0.15, -0.22, 0.85, 0.0), (0.15, 0.1, 0.85, 0.5), (-0.2, 1.05, 1.2, 1.5))
# Skin, hair and most clothes lie close to grey, so the two colour channels get finer bins.
RANGES = np.array([(0, 255), (96, 160), (104, 168)])
BINS = 24


def look_of(picture: Image.Image, face: Face) -> Look:
    corner, size = np.array(face.box[:2]), np.subtract(face.box[2:], face.box[:2])
    corner[0] -= 0.45 * size[0] * np.sin(np.radians(face.yaw))  # the head lies behind a turned face
    look = np.full((len(REGIONS), len(RANGES), BINS), np.nan)
    for r, region in enumerate(REGIONS):
        corners = np.clip(corner + size * np.reshape(region, (2, 2)), 0, 1) * picture.size
        left, top, right, bottom = map(int, corners.flat)  # Pillow refuses NumPy's integers
        if right - left < 3 or bottom - top < 3:
            continue
        patch = picture.crop((left, top, right, bottom)).resize((16, 16)).convert("YCbCr")
        steps = (np.asarray(patch, int) - RANGES[:, 0]) * BINS // (RANGES[:, 1] - RANGES[:, 0])
        bins = steps.clip(0, BINS - 1) + BINS * np.arange(len(RANGES))
        look[r].flat = np.bincount(bins.ravel(), minlength=look[r].size) / 256
    smooth: Look = gaussian_filter1d(look, 1.0, axis=-1)
    return smooth


def difference(a: Look, b: Look) -> float:
    """Mean Hellinger distance over the regions that both show, from 0 to 1."""
    distances = np.sqrt(np.clip(1 - np.sqrt(a * b).sum(axis=-1), 0, 1))
    return 1.0 if np.isnan(distances).all() else float(np.nanmean(distances))


def blend(old: Look, new: Look, share: float) -> Look:
    mixed = (1 - share) * old + share * new
    return np.where(np.isnan(old), new, np.where(np.isnan(new), old, mixed))
