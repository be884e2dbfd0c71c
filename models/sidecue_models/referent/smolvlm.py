"""What SmolVLM is given, whether PyTorch runs it or its export does."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

OPENING = "<|im_start|>System: {system}<end_of_utterance>\nUser: {instruction}"
AROUND_FRAME = "<fake_token_around_image><global-img>", "<fake_token_around_image>"


def pixels_of(frame: Image.Image) -> NDArray[np.float32]:
    """(1, channel, row, column)"""
    return np.asarray(frame, np.float32).transpose(2, 0, 1)[None] / np.float32(127.5) - 1


def patch_positions(rows: int, columns: int, side: int) -> NDArray[np.int64]:
    """Each patch's place in the square that the model learnt positions for.

    The stock code works these out in the model's own number type. In bfloat16 a third of them come
    out differently, so an adapter would be trained on other positions than it is served with.
    """
    down, across = (np.maximum(side * np.arange(n) - 1, 0) // n for n in (rows, columns))
    return np.asarray(np.add.outer(side * down, across), np.int64).ravel()
