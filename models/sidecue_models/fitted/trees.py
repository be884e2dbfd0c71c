"""Boosted trees, evaluated with numpy alone. LightGBM fits them, and is not needed to listen."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

Features = Mapping[str, float]  # what is left out, or NaN, is unknown
UNKNOWN = math.nan


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees, in flat arrays. A leaf is its own child."""

    names: Sequence[str]
    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]  # at a leaf, its value
    children: NDArray[np.int32]  # (node, 3): up to the threshold, over it, and unknown

    @classmethod
    def load(cls, path: Path) -> "Trees":
        with safe_open(path, "numpy") as file:
            arrays: dict[str, Any] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return cls(json.loads(file.metadata()["names"]), **arrays)

    def save(self, path: Path) -> None:
        arrays = {name: array for name, array in vars(self).items() if name != "names"}
        save_file(arrays, path, {"names": json.dumps(self.names)})

    def __call__(self, cases: Sequence[Features]) -> NDArray[np.float64]:
        """The log odds of each case."""
        values = table(cases, self.names)
        rows, nodes = np.arange(len(cases))[:, None], np.tile(self.roots, (len(cases), 1))
        while True:
            value = values[rows, self.feature[nodes]]
            branch = np.where(np.isnan(value), 2, value > self.threshold[nodes])
            nodes, before = self.children[nodes, branch], nodes
            if np.array_equal(nodes, before):
                return np.asarray(self.threshold[nodes].sum(axis=1, dtype=float))


def table(cases: Sequence[Features], names: Sequence[str]) -> NDArray[np.float32]:
    rows = [[case.get(name, UNKNOWN) for name in names] for case in cases]
    return np.array(rows, np.float32).reshape(len(cases), len(names))
