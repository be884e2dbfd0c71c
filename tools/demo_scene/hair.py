"""Three hairstyles, grown on the skull. The origin is between the eyes."""

import numpy as np
from cast import Look
from makehuman import base_mesh
from mesh import Array, Mesh, ball, ramp, rgb, sheets, unit
from scipy.spatial import KDTree

CENTRE = np.array([0, 0.015, -0.07])
# The hairline's elevation at each azimuth from the nose, in degrees about CENTRE.
HAIRLINE = ([0, 30, 48, 62, 76, 84, 104, 125, 180], [29, 30, 29, 10, -14, 2, 2, -32, -42])


def direction(azimuth: Array | float, elevation: Array | float) -> Array:
    a, e = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], -1)


def above_hairline(directions: Array) -> Array:
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.degrees(np.arcsin(y)) - np.interp(np.degrees(abs(np.arctan2(x, z))), *HAIRLINE)


def scalp(points: Array) -> Array:
    """How far each point of a standing body is under the hair, from 0 to 1."""
    outer = ramp(np.linalg.norm(points - CENTRE, axis=1), 0.16, 0.14)
    return ramp(above_hairline(unit(points - CENTRE)), -4, 4) * outer


class Skull:
    def __init__(self, points: Array) -> None:
        base = base_mesh()
        body = np.unique(base.quads["body"])
        head = body[(base.weight("head", "neck")[body] > 0.5) & (base.mask("ears")[body] < 0.1)]
        offsets = points[head] - CENTRE
        self._radii, self._tree = np.linalg.norm(offsets, axis=1), KDTree(unit(offsets))

    def place(self, directions: Array, lift: Array | float) -> Array:
        """The points that lie `lift` above the skull in the given directions."""
        distance, nearest = self._tree.query(directions, k=12)
        weights = np.exp(-((distance / 0.12) ** 2)) + 1e-9
        radius = np.average(self._radii[nearest], weights=weights, axis=-1)
        return CENTRE + directions * (radius + lift)[..., None]


def roots(count: int, rng: np.random.Generator) -> Array:
    directions = unit(rng.normal(size=(count * 4, 3)))
    return directions[above_hairline(directions) > 1][:count]


def locks(paths: Array, width: Array, look: Look, rng: np.random.Generator) -> Mesh:
    """A ribbon along each (n, 3) path, flat to the head, and each of its own shade."""
    across = unit(np.cross(np.gradient(paths, axis=1), paths - CENTRE)) * width[:, None]
    shade = rng.uniform(0.7, 1.35, (len(paths), 1, 1, 1))
    return sheets(np.stack([paths - across, paths + across], 2), rgb(look.hair) * shade, 0.11)


def curls(skull: Skull, look: Look, rng: np.random.Generator) -> Mesh:
    directions = roots(1300, rng)
    fullness = ramp(above_hairline(directions), -4, 26) * (0.8 + 0.3 * directions[:, 1])
    centres = skull.place(directions, fullness * rng.uniform(0.026, 0.04, len(directions)))
    sizes = (0.003 + 0.008 * fullness) * rng.uniform(0.8, 1.2, len(directions))
    shade = rng.uniform(0.75, 1.5, (len(directions), 1, 1, 1))
    grids = centres[:, None, None] + sizes[:, None, None, None] * ball(5)
    return sheets(grids, rgb(look.hair) * shade, 0.03)


def short(skull: Skull, look: Look, rng: np.random.Generator) -> Mesh:
    """Combed up and over on top, and down and back at the sides."""
    start, t = roots(2600, rng), np.linspace(0, 1, 6)
    crown = ramp(start[:, 1], 0.3, 0.6)[:, None]
    comb = crown * (0.8, 0.35, -0.55) + (1 - crown) * (0, -0.45, -1)
    comb += rng.normal(0, 0.12, comb.shape)
    comb = unit(comb - start * (comb * start).sum(axis=1, keepdims=True))
    directions = unit(start[:, None] + (comb * (0.18 + 0.3 * crown))[:, None] * t[:, None])
    quiff = 0.005 + crown * (0.011 + 0.012 * ramp(start[:, 2:], 0.1, 0.7))
    lift = 0.001 + quiff * np.sin(t * 2) * rng.uniform(0.7, 1.1, (len(start), 1))
    return locks(skull.place(directions, lift), 0.0026 * np.sin(0.5 + 2.55 * t), look, rng)


def bob(skull: Skull, look: Look, rng: np.random.Generator) -> Mesh:
    """From a side parting over the skull, then straight down to the jaw."""
    count, t = 1300, np.linspace(0, 1, 12)
    side, back = rng.choice([-1, 1], count), rng.uniform(0, 1, count) ** 1.4
    layer = rng.uniform(0, 1, (count, 1))
    arc = np.radians(31 + 95 * back)
    parting = unit(np.stack([np.full(count, -0.2), np.sin(arc), np.cos(arc)], 1))
    temple = direction(side * (60 + 122 * back + rng.normal(0, 1.5, count)), 0)
    directions = unit(parting[:, None] * (1 - t[:, None]) + temple[:, None] * t[:, None])
    volume = 0.006 + 0.006 * layer + 0.008 * ramp(back, 0, 0.25)[:, None]
    upper = skull.place(directions, 0.002 + volume * t**0.4)
    fall = np.linspace(0.12, 1, 8)[:, None]
    length = 0.135 - 0.015 * back + rng.normal(0, 0.004, count)
    lower = upper[:, -1:] + temple[:, None] * (0.03 * fall - 0.038 * fall**3)
    lower[..., 1] -= length[:, None] * fall.T
    width = np.concatenate([np.full(17, 0.0026), [0.0022, 0.0016, 0.0005]])
    return locks(np.concatenate([upper, lower], axis=1), width, look, rng)


def hair(points: Array, look: Look, rng: np.random.Generator) -> Mesh:
    grow = {"curls": curls, "short": short, "bob": bob}[look.hairstyle]
    mesh = grow(Skull(points), look, rng)
    mesh.follow[:] = 1
    return mesh
