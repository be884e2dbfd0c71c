"""How far the whole view moved between two frames, by phase correlation."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT = 160, 96
WINDOW = np.outer(np.hanning(HEIGHT), np.hanning(WIDTH)).astype(np.float32)


class CameraMotion:
    def __init__(self) -> None:
        self._spectrum: NDArray[np.complexfloating] | None = None

    def shift(self, picture: Image.Image) -> tuple[float, float]:
        """To the right and downwards since the last picture, in its widths and heights."""
        grey = np.asarray(
            picture.convert("L").resize((WIDTH, HEIGHT), Image.Resampling.BOX, reducing_gap=1), "f4"
        )
        before, self._spectrum = self._spectrum, np.fft.rfft2((grey - grey.mean()) * WINDOW)
        if before is None:
            return 0, 0
        cross = self._spectrum * before.conj()
        # Whitened only by half, so that JPEG's blocks, which do not move, have little say.
        match = np.fft.irfft2(cross / np.sqrt(np.abs(cross) + 1e-9))
        row, column = divmod(int(match.argmax()), WIDTH)
        return (column / WIDTH + 0.5) % 1 - 0.5, (row / HEIGHT + 0.5) % 1 - 0.5
