"""Skin, eyes, brows and teeth, with the shapes that move them."""

from dataclasses import replace

import numpy as np
from body import bare, head_share
from cast import Look
from hair import scalp
from makehuman import base_mesh
from mesh import Array, Mesh, blend, join, lathe, ramp, rgb, sheets, subdivision, surface
from scipy.spatial import KDTree


def both(unit: str, weight: float) -> dict[str, float]:
    return {f"{unit}Left": weight, f"{unit}Right": weight}


AT_EASE = {
    "jawOpen": -0.025,
    **both("mouthSmile", 0.5),
    **both("cheekSquint", 0.15),
    "browInnerUp": 0.15,
}
ACTIONS = {
    "speak": {"jawOpen": 0.42, **both("mouthLowerDown", 0.25), **both("mouthUpperUp", 0.22)},
    "blink": both("eyeBlink", 1.0),
    "ask": {"browInnerUp": 0.35, **both("browOuterUp", 0.5)},
}


def movable(points: Array, quads: Array, colour: Array, gloss: Array, follow: Array) -> Mesh:
    """A refined part of the base mesh that takes the facial actions."""
    base = base_mesh()
    refine, fine = subdivision(quads, len(points))
    at_ease = refine @ (points + base.action(AT_EASE))
    mesh = surface(at_ease, fine, refine @ colour, refine @ gloss, follow=refine @ follow)
    return replace(mesh, shapes={name: refine @ base.action(a) for name, a in ACTIONS.items()})


def skin(points: Array, look: Look) -> Mesh:
    base, tone = base_mesh(), rgb(look.skin)
    x, y, z = points.T
    lips = base.mask("lips")
    cheeks = np.exp(-((abs(x) - 0.045) ** 2 + (y + 0.035) ** 2) / 0.022**2) * (z > -0.02)
    colour = blend(tone, tone * (1.0, 0.72, 0.72), 0.6 * cheeks + 0.4 * base.mask("ears"))
    colour = blend(colour, tone * (0.8, 0.68, 0.66), 0.5 * base.mask("eyelids"))
    if look.beard:
        mouth_y = np.average(y, weights=lips)
        upper_edge = mouth_y + 0.019 - 0.012 * ramp(abs(x), 0.015, 0.035)
        upper_edge += 0.045 * ramp(abs(x), 0.045, 0.08)
        jaw = ramp(y - upper_edge, 0.006, -0.008) * ramp(z, -0.075, -0.05)
        jaw *= ramp(base.weight("head"), 0.5, 0.95) * (1 - base.mask("ears"))
        colour = blend(colour, 1.1 * rgb(look.hair), 0.6 * jaw)
    colour = blend(colour, rgb(look.lips), lips)
    colour = blend(colour, rgb("5a2024"), base.mask("inside-mouth"))
    colour = blend(colour, 0.7 * rgb(look.hair), scalp(points) * (1 - base.mask("ears")))
    gloss = (0.1 + 0.15 * lips) * (1 - scalp(points))
    posed, quads = bare(points, look)
    return movable(posed, quads, colour, gloss, head_share(points, look))


def helper(points: Array, groups: list[str], colour: str, glow: float) -> Mesh:
    quads = np.concatenate([base_mesh().quads[f"helper-{group}"] for group in groups])
    ones = np.ones(len(points))
    mesh = movable(points, quads, ones[:, None] * rgb(colour), 0 * ones, ones)
    mesh.glow[:] = glow
    return mesh


def lashes(points: Array) -> Mesh:
    """The upper lashes, cut short: at full length the solid strips look like visors."""
    base, points = base_mesh(), points.copy()
    groups = ["l-eyelashes-2", "r-eyelashes-2"]
    lids = points[np.unique(base.quads["body"])]
    strips = np.unique([base.quads[f"helper-{group}"] for group in groups])
    roots = lids[KDTree(lids).query(points[strips])[1]]
    points[strips] += 0.5 * (roots - points[strips])
    return helper(points, groups, "1e1512", 0.5)


def eye(points: Array, side: str, look: Look) -> Mesh:
    """An eyeball. Its shape "glance" turns it by a radian, so use only a small share."""
    shell = points[np.unique(base_mesh().quads[f"helper-{side}-eye"])]
    centre = shell.mean(axis=0)
    radius = 0.98 * np.linalg.norm(shell - centre, axis=1).mean()
    degrees = np.array([110, 80, 60, 45, 34, 28, 26, 23, 17, 12, 10, 5, 0.1])
    profile = np.stack([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))], 1)
    grid = radius * lathe(profile, 24)[..., [0, 2, 1]] * (1, -1, 1)
    colour = blend(rgb("dcd4cc"), 0.35 * rgb(look.iris), ramp(degrees, 28, 26))
    colour = blend(colour, rgb(look.iris), ramp(degrees, 26, 20))
    colour = blend(colour, rgb("0c0a0a"), ramp(degrees, 12, 10))
    ball = sheets(grid, colour[:, None], gloss=1.0, glow=0.2)
    ball.follow[:] = 1
    return replace(ball, shapes={"glance": np.cross((0, 1, 0), ball.points)}).at(*centre)


def brow(face: Mesh, out: int, look: Look) -> Mesh:
    """A strip laid on the skin, which fades into it at the edges."""
    along, across = np.meshgrid(np.linspace(0, 1, 24), np.linspace(-1, 1, 7))
    width = 1.5 * look.brow_width * (1 - 0.7 * along**2.5)
    arch = 0.0195 + 0.004 * np.sin(np.pi * along**1.3 * 1.08)
    flat = np.stack([out * (0.011 + 0.048 * along), arch + across * out * width], -1)
    front = np.flatnonzero(face.points[:, 2] > -0.02)
    distance, nearest = KDTree(face.points[front, :2]).query(flat.reshape(-1, 2), k=4)
    weights = 1 / (distance + 1e-4)
    weights /= weights.sum(axis=1, keepdims=True)

    def beneath(values: Array) -> Array:
        return np.einsum("nk,nkc->nc", weights, values[front[nearest]])

    depth = beneath(face.points)[:, 2].reshape(along.shape) + 0.0016 - 0.0012 * across**2
    density = ramp(abs(across), 1, 0.45) * ramp(along, -0.03, 0.14) * ramp(along, 1.05, 0.85)
    colour = blend(beneath(face.colour).reshape(*along.shape, 3), 0.6 * rgb(look.hair), density)
    strip = sheets(np.dstack([flat, depth]), colour)
    strip.follow[:] = 1
    return replace(strip, shapes={name: beneath(shape) for name, shape in face.shapes.items()})


def features(points: Array, face: Mesh, look: Look) -> Mesh:
    return join(
        [
            eye(points, "l", look),
            eye(points, "r", look),
            brow(face, 1, look),
            brow(face, -1, look),
            lashes(points),
            helper(points, ["upper-teeth"], "e4dcd0", 0.6).at(0, -0.0035, -0.003),
            helper(points, ["lower-teeth"], "a89c94", 0.15).at(0, -0.002, 0),
            helper(points, ["tongue"], "803a3c", 0.25),
        ]
    )
