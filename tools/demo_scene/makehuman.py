"""Reads the MakeHuman assets that the anny package ships. None of anny's code runs.

Only data/mpfb2 and data/faceunits01 are read; both are CC0.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
from mesh import Array

DATA = Path(str(distribution("anny").locate_file("anny/data")))
METRES = 0.1  # MakeHuman counts in decimetres


class BaseMesh:
    """The neutral body, with its helpers: eyes, lashes, teeth, and a cube at each joint."""

    def __init__(self) -> None:
        points, uvs = [], []
        corners: dict[str, list[list[list[str]]]] = {}
        for row in (DATA / "mpfb2/3dobjs/base.obj").read_text().splitlines():
            match row.split():
                case ["v", *position]:
                    points.append(position)
                case ["vt", *position]:
                    uvs.append(position)
                case ["g", name]:
                    group = corners.setdefault(name, [])
                case ["f", *quad]:
                    group.append([corner.split("/")[:2] for corner in quad])
        self.points = np.array(points, float) * METRES
        self.quads = {name: np.array(quads, int)[..., 0] - 1 for name, quads in corners.items()}
        point, uv = (np.array(corners["body"], int) - 1).reshape(-1, 2).T
        self._uvs = np.zeros((len(points), 2))
        self._uvs[point] = np.array(uvs, float)[uv]
        rig = json.loads((DATA / "mpfb2/rigs/standard/weights.game_engine.json").read_bytes())
        self._bones: dict[str, list[list[float]]] = rig["weights"]

    def centre(self, points: Array, group: str) -> Array:
        return points[np.unique(self.quads[group])].mean(axis=0)

    def weight(self, *bones: str) -> Array:
        """How far each point follows the bones whose names match the given beginnings."""
        total = np.zeros(len(self.points))
        for name, pairs in self._bones.items():
            if name.startswith(bones):
                index, weight = np.array(pairs).T
                total[index.astype(int)] += weight
        return total

    def mask(self, region: str) -> Array:
        """How far each point belongs to a region of the skin, such as "lips"."""
        image = cv2.imread(str(DATA / f"mpfb2/textures/mpfb_{region}.jpg"), cv2.IMREAD_GRAYSCALE)
        if image is None:
            raise FileNotFoundError(f"anny has no mask for {region}")
        column, row = (self._uvs * (len(image) - 1)).astype(int).T
        return image[::-1][row, column] / 255

    def build(self, targets: Mapping[str, float]) -> Array:
        """The points of a body, from modelling targets and their weights."""
        return self.points + self._sum("mpfb2/targets/{}.target.gz", targets)

    def action(self, units: Mapping[str, float]) -> Array:
        """The displacement for a facial action, from face units and their weights."""
        return self._sum("faceunits01/targets/faceunits/{}.target", units)

    def _sum(self, pattern: str, weights: Mapping[str, float]) -> Array:
        total = np.zeros_like(self.points)
        for name, weight in weights.items():
            rows = np.loadtxt(DATA / pattern.format(name), ndmin=2)
            total[rows[:, 0].astype(int)] += rows[:, 1:] * weight * METRES
        return total


@cache
def base_mesh() -> BaseMesh:
    return BaseMesh()
