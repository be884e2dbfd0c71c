"""Triangle meshes and the shapes they are built from. Metres; x right, y up, z to the wearer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Array = NDArray[Any]


@dataclass(frozen=True)
class Mesh:
    points: Array  # (n, 3)
    faces: Array  # (m, 3)
    colour: Array  # (n, 3), linear
    gloss: Array  # (n,)
    glow: Array  # (n,) how far the colour ignores the lights
    follow: Array  # (n,) share of the head's turn
    shapes: dict[str, Array] = field(default_factory=dict)  # name -> (n, 3) displacement

    def at(self, x: float, y: float, z: float) -> "Mesh":
        return replace(self, points=self.points + np.array([x, y, z]))

    def turned(self, matrix: Array) -> "Mesh":
        shapes = {name: shape @ matrix.T for name, shape in self.shapes.items()}
        return replace(self, points=self.points @ matrix.T, shapes=shapes)


def rgb(code: str) -> Array:
    return (np.array(list(bytes.fromhex(code))) / 255) ** 2.2


def unit(vectors: ArrayLike) -> Array:
    return np.asarray(vectors) / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def ramp(values: ArrayLike, zero: ArrayLike, one: ArrayLike) -> Array:
    """Smooth step from 0 to 1; `zero` may be the larger bound."""
    t = np.clip(np.subtract(values, zero) / np.subtract(one, zero), 0, 1)
    return t * t * (3 - 2 * t)


def blend(under: Array, over: Array, share: Array) -> Array:
    return under + (over - under) * share[..., None]


def triangles(quads: Array) -> Array:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def normals(points: Array, faces: Array) -> Array:
    a, b, c = points[faces.T]
    per_corner = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    return unit(np.stack([np.bincount(faces.ravel(), w, len(points)) for w in per_corner.T], 1))


def surface(
    points: Array,
    quads: Array,
    colour: Array,
    gloss: Array | float = 0.0,
    glow: Array | float = 0.0,
    follow: Array | float = 0.0,
) -> Mesh:
    ones = np.ones(len(points))
    return Mesh(
        points, triangles(quads), ones[:, None] * colour, ones * gloss, ones * glow, ones * follow
    )


def sheets(grid: Array, colour: Array, gloss: float = 0.0, glow: float = 0.0) -> Mesh:
    """One sheet for each (rows, columns, 3) grid of points; `colour` broadcasts over them."""
    index = np.arange(grid.size // 3).reshape(-1, *grid.shape[-3:-1])
    corners = index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]
    colours = np.broadcast_to(colour, grid.shape).reshape(-1, 3)
    return surface(grid.reshape(-1, 3), np.stack(corners, -1).reshape(-1, 4), colours, gloss, glow)


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.colour for part in parts]),
        np.concatenate([part.gloss for part in parts]),
        np.concatenate([part.glow for part in parts]),
        np.concatenate([part.follow for part in parts]),
        {
            name: np.concatenate([part.shapes.get(name, 0 * part.points) for part in parts])
            for name in sorted({name for part in parts for name in part.shapes})
        },
    )


def lathe(profile: ArrayLike, sides: int = 32) -> Array:
    """The grid swept by a profile of (radius, height), listed upwards, about the y axis."""
    radius, height = np.asarray(profile).T[..., None]
    angle = np.linspace(-np.pi, np.pi, sides + 1)
    return np.stack(np.broadcast_arrays(radius * np.sin(angle), height, radius * np.cos(angle)), -1)


def ball(rings: int = 12) -> Array:
    angle = np.linspace(0.01, np.pi - 0.01, rings)
    return lathe(np.stack([np.sin(angle), -np.cos(angle)], 1), 2 * rings - 2)


def tube(paths: Array, radius: ArrayLike, sides: int = 8) -> Array:
    """The grid of a tube along each (n, 3) path, which must not run along (1, 1, 3)."""
    along = unit(np.gradient(paths, axis=-2))
    across = unit(np.cross(along, (1, 1, 3)))
    angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    ring = across[..., None, :] * np.cos(angle)
    ring += np.cross(along, across)[..., None, :] * np.sin(angle)
    return paths[..., None, :] + ring * np.asarray(radius)[..., None, None]


def edges_of(quads: Array) -> tuple[Array, Array, Array]:
    """Return the edges, the four edges of each quad, and which edges are on a border."""
    sides = np.sort(np.stack([quads, np.roll(quads, -1, 1)], -1).reshape(-1, 2))
    edges, of_quad, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    return edges, of_quad.reshape(-1, 4), uses == 1


def averaging(groups: Array, size: int) -> sparse.csr_array:
    """The matrix that takes `size` values to their mean over each row of `groups`."""
    rows = np.repeat(np.arange(len(groups)), groups.shape[1])
    weights = np.full(groups.size, 1 / groups.shape[1])
    return sparse.csr_array((weights, (rows, groups.ravel())), (len(groups), size))


def smoothing(groups: Array, size: int) -> sparse.csr_array:
    """The matrix that moves each point to the mean centre of its groups, if it has any."""
    centres = averaging(groups, size)
    total = centres.sum(axis=0)
    spread = sparse.diags_array(1 / np.maximum(total, 1e-9)) @ centres.T @ centres
    return sparse.csr_array(spread + sparse.diags_array(1.0 * (total == 0)))


def subdivision(quads: Array, size: int) -> tuple[sparse.csr_array, Array]:
    """Split each quad in four and round the result, much as Catmull-Clark does.

    Returns the matrix that takes values at the old points to the new, and the new quads.
    """
    edges, of_quad, _ = edges_of(quads)
    split = sparse.vstack([sparse.eye_array(size), averaging(edges, size), averaging(quads, size)])
    centre = np.broadcast_to(size + len(edges) + np.arange(len(quads))[:, None], quads.shape)
    corners = quads, size + of_quad, centre, size + np.roll(of_quad, 1, 1)
    used, fine = np.unique(np.stack(corners, -1), return_inverse=True)
    fine = fine.reshape(-1, 4)
    return smoothing(fine, len(used)) @ sparse.csr_array(split)[used], fine
