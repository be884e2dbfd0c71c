"""How far the whole view moved between two frames, and for how long nothing in it has."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grey = NDArray[np.float32]

WIDTH, HEIGHT = 160, 96
WINDOW = np.outer(np.hanning(HEIGHT), np.hanning(WIDTH)).astype(np.float32)
CHANGED_LEVELS = 10  # of 255, in any one cell. A face of 30 pixels in 1280 covers a dozen cells


class CameraMotion:
    def __init__(self) -> None:
        self._spectrum: NDArray[np.complexfloating] | None = None

    def shift(self, grey: Grey) -> tuple[float, float]:
        """To the right and downwards since the last picture, in its widths and heights. It is
        found by phase correlation."""
        before, self._spectrum = self._spectrum, np.fft.rfft2((grey - grey.mean()) * WINDOW)
        if before is None:
            return 0, 0
        cross = self._spectrum * before.conj()
        # Whitened only by half, so that JPEG's blocks, which do not move, have little say.
        match = np.fft.irfft2(cross / np.sqrt(np.abs(cross) + 1e-9))
        row, column = divmod(int(match.argmax()), WIDTH)
        return (column / WIDTH + 0.5) % 1 - 0.5, (row / HEIGHT + 0.5) % 1 - 0.5


class Stillness:
    def __init__(self) -> None:
        self._view: Grey | None = None
        self._since = 0.0

    def since(self, time: float, grey: Grey) -> float:
        """When the view began to look as it does. Slow changes add up, and then count."""
        if self._view is None or np.abs(grey - self._view).max() > CHANGED_LEVELS:
            self._view, self._since = grey, time
        return self._since


def in_grey(picture: Image.Image) -> Grey:
    small = picture.convert("L").resize((WIDTH, HEIGHT), Image.Resampling.BOX, reducing_gap=1)
    return np.asarray(small, np.float32)
