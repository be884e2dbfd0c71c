"""The room, the table and what stands on it. The wearer's eyes are the origin."""

import numpy as np
from cast import TABLE_Y
from mesh import Array, Mesh, ball, blend, join, lathe, ramp, rgb, sheets, tube, unit
from scipy.spatial.transform import Rotation

WALL_Z = -2.6


def panel(x: tuple[float, float], y: tuple[float, float], z: float, step: float = 0.03) -> Array:
    """A grid that faces the wearer. Shadows are kept per point, so it has to be fine."""
    xs, ys = (np.linspace(a, b, 2 + int((b - a) / step)) for a, b in (x, y))
    return np.stack(np.broadcast_arrays(xs, ys[:, None], z), -1)


def block(x: tuple[float, float], y: tuple[float, float], depth: float, colour: str) -> Mesh:
    """A box that stands out from the wall."""
    front = panel(x, y, WALL_Z + depth)
    rims = front[0], front[:, -1], front[-1, ::-1], front[::-1, 0]
    sides = [np.stack([rim - (0, 0, depth), rim]) for rim in rims]
    return join(sheets(grid, rgb(colour)) for grid in (front, *sides))


def plant(size: float, leaves: int, pot: str, rng: np.random.Generator) -> Mesh:
    profile = size * np.array([(0.13, 0), (0.16, 0.12), (0.18, 0.3), (0.16, 0.3), (0, 0.27)])
    parts = [sheets(lathe(profile), rgb(pot), 0.1)]
    t = np.linspace(0, 1, 8)[:, None]
    for _ in range(leaves):
        angle, reach, height = rng.uniform((0, 0.05, 0.4), (2 * np.pi, 0.36, 1))
        out = np.array([np.cos(angle), 0, np.sin(angle)])
        stem = size * (out * reach * t**2 + (0, 0.27, 0) + t * (0, height - 0.27, 0))
        heading = unit(out + rng.normal((0, 0.3, 0), 0.4))
        rib = stem[-1] + size * (0.26 * heading * t - t**2 * (0, 0.06, 0))
        across = unit(np.cross(heading, (0, 0.4, 1))) * size * 0.065 * np.sin(np.pi * t**0.8)
        green = rgb("55864c") * rng.uniform(0.6, 1.4)
        parts.append(sheets(np.stack([rib - across, rib, rib + across], 1), green, 0.1, 0.25))
        parts.append(sheets(tube(stem, 0.005 * size, 4), green))
    return join(parts)


def window(x: tuple[float, float], y: tuple[float, float]) -> Mesh:
    glass = panel(x, y, WALL_Z + 0.01, 0.012)
    u, v = glass[..., 0], glass[..., 1]
    view = blend(rgb("f4f6ee"), rgb("b4d8f4"), ramp(v, 0, 0.5))
    view = blend(view, rgb("b4cdb4"), ramp(v - 0.04 * np.sin(5 * u), 0.05, 0.02))
    trees = -0.1 + 0.04 * np.sin(11 * u) + 0.015 * np.sin(29 * u)
    view = blend(view, rgb("93b87c"), ramp(v - trees, 0.02, -0.02))
    parts = [sheets(glass, view, glow=1)]
    for at in (x[0], sum(x) / 2, x[1]):
        parts.append(block((at - 0.018, at + 0.018), y, 0.04, "faf7f0"))
    parts.append(block((x[0] - 0.05, x[1] + 0.05), (y[0] - 0.04, y[0]), 0.08, "faf7f0"))
    curtain = panel((x[1] - 0.06, x[1] + 0.16), (-1.2, y[1]), WALL_Z + 0.12, 0.01)[::8]
    curtain[..., 2] += 0.016 * np.sin(95 * curtain[..., 0])
    return join([*parts, sheets(curtain, rgb("f2e8d8"), glow=0.3)])


def shelf(x: tuple[float, float], y: float, rng: np.random.Generator) -> Mesh:
    parts, at = [block(x, (y - 0.025, y), 0.18, "b98d60")], x[0] + 0.04
    for colour in rng.permutation(["c9765a", "5f7f92", "e6d6b4", "7d9470", "d8ac5c", "8a6a78"]):
        width, height = rng.uniform((0.025, 0.15), (0.045, 0.21))
        parts.append(block((at, at + width), (y, y + height), 0.14, colour))
        at += width + 0.003
    return join(parts)


def picture(x: float, y: float) -> Mesh:
    art = panel((x - 0.1, x + 0.1), (y - 0.13, y + 0.13), WALL_Z + 0.03, 0.004)
    u, v = art[..., 0] - x, art[..., 1] - y
    sun = ramp(np.hypot(u - 0.03, v - 0.05), 0.04, 0.036)
    paint = blend(rgb("f2e0c4"), rgb("e09458"), sun)
    paint = blend(paint, rgb("8aa49c"), ramp(v - 0.025 * np.sin(20 * u - 3), 0, -0.004))
    paint = blend(paint, rgb("54788a"), ramp(v - 0.012 * np.sin(16 * u), -0.06, -0.064))
    frame = block((x - 0.14, x + 0.14), (y - 0.17, y + 0.17), 0.02, "8a6646")
    mount = block((x - 0.125, x + 0.125), (y - 0.155, y + 0.155), 0.025, "faf6ec")
    return join([frame, mount, sheets(art, paint)])


def backdrop(rng: np.random.Generator) -> Mesh:
    wall = panel((-2.1, 2.1), (-1.3, 0.8), WALL_Z)
    return join(
        [
            sheets(wall, rgb("dcd0be"), glow=0.3),
            block((-2.1, 2.1), (-1.3, -0.52), 0.02, "a3b3a0"),
            block((-2.1, 2.1), (-0.52, -0.49), 0.035, "f4efe4"),
            window((-1.62, -0.56), (-0.36, 0.8)),
            picture(0.43, 0.1),
            shelf((1.1, 1.8), 0.06, rng),
            shelf((1.16, 1.8), -0.3, rng),
            plant(0.26, 22, "f0e8dc", rng).at(1.5, 0.06, WALL_Z + 0.1),
            plant(0.95, 50, "c08060", rng).at(-0.42, -1.12, WALL_Z + 0.45),
        ]
    )


def mug(colour: str, handle_degrees: float) -> Mesh:
    outside = [(0.024, 0), (0.031, 0.004), (0.034, 0.02), (0.035, 0.068), (0.034, 0.072)]
    inside = [(0.034, 0.072), (0.032, 0.071), (0.031, 0.06)]
    angle = np.linspace(-1.7, 1.7, 12)
    handle = np.stack([0.035 + 0.02 * np.cos(angle), 0.038 + 0.02 * np.sin(angle), 0 * angle], 1)
    parts = [
        sheets(lathe(outside), rgb(colour), 0.4),
        sheets(lathe(inside), rgb("f6f0e6"), 0.3, 0.3),
        sheets(lathe([(0.031, 0.062), (0, 0.062)]), rgb("5a3820"), 0.3),
        sheets(tube(handle, 0.0045), rgb(colour), 0.4),
    ]
    return join(parts).turned(Rotation.from_euler("y", handle_degrees, degrees=True).as_matrix())


def fruit_bowl() -> Mesh:
    profile = [(0.035, 0), (0.06, 0.012), (0.078, 0.038), (0.075, 0.039), (0.055, 0.016), (0, 0.01)]
    fruit = [("e88a24", -0.032, 0.012), ("a8bc48", 0.03, 0.018), ("c8452f", 0.002, -0.03)]
    balls = [sheets(0.028 * ball(), rgb(c), 0.25).at(x, 0.042, z) for c, x, z in fruit]
    return join([sheets(lathe(profile), rgb("f2eee6"), 0.3, 0.45), *balls])


def chair() -> Mesh:
    """The back of a chair, about the eyes of whoever sits on it, if those are at height 0."""
    angle = np.linspace(-1.2, 1.2, 21)
    rail = np.stack([0.24 * np.sin(angle), -0.36 + 0.06 * np.cos(angle), -0.28 * np.cos(angle)], 1)
    rail[:, 2] -= 0.03
    spindles = rail[1::2, None] - np.linspace(0, 0.4, 6)[:, None] * (0, 1, 0)
    return join(
        sheets(grid, rgb("8a6240"), 0.1) for grid in (tube(rail, 0.015), tube(spindles, 0.008))
    )


def table(rng: np.random.Generator) -> Mesh:
    """An oak table, whose far edge runs just in front of the three chests."""
    x, t = np.meshgrid(np.linspace(-0.85, 0.85, 190), np.linspace(0, 1, 110))
    far = -1.335 + 0.3 * x**2
    z = -0.6 + (far + 0.6) * t
    grain = np.interp(
        z + 0.004 * np.sin(7 * x + 30 * z), np.linspace(-1.4, -0.5, 150), rng.random(150)
    )
    colour = blend(rgb("c0925f"), rgb("d0a672"), grain)
    top = sheets(np.stack([x, -0.006 * ramp(t, 0.98, 1), z], -1), colour, 0.05)
    things = [
        mug("4f8088", 200).at(-0.21, 0, -1.08),
        mug("f0e8da", -20).at(0.2, 0, -1.14),
        mug("dcae4c", -10).at(0.4, 0, -1.0),
        fruit_bowl().at(-0.05, 0, -0.98),
    ]
    return join([top, *things]).at(0, TABLE_Y, 0)
