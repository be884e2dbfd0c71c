"""Trains the segmenter's adapter on voices that are mixed afresh for every step. It needs a GPU."""

from tools.scenes import WORK

MATERIAL = WORK / "mixtures.npz"
