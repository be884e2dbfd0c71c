"""Seats a MakeHuman body at the table, and dresses it. The origin is between its eyes."""

import numpy as np
from cast import TABLE_Y, Look
from makehuman import base_mesh
from mesh import (
    Array,
    Mesh,
    blend,
    edges_of,
    join,
    normals,
    ramp,
    rgb,
    sheets,
    smoothing,
    subdivision,
    surface,
    triangles,
    tube,
    unit,
)
from scipy.spatial.transform import Rotation

HAND_BONES = ("hand", "thumb", "index", "middle", "ring", "pinky")
# Slightly large heads read better at 960 pixels, to people and to face detectors.
HEAD_SCALE = 1.1
WAIST_Y = -0.56


def standing(look: Look) -> Array:
    base = base_mesh()
    points = base.build(look.targets)
    pivot = base.centre(points, "joint-head")
    share = base.weight("head") + 0.5 * base.weight("neck")
    for name, quads in base.quads.items():
        if any(part in name for part in ("eye", "teeth", "tongue")):
            share[quads] = 1
    points += (points - pivot) * (HEAD_SCALE - 1) * share[:, None]
    return points - base.centre(points, "joint-l-eye") * (0, 1, 1)


def swing(start: Array, goal: Array) -> Rotation:
    return Rotation.align_vectors([goal], [start])[0]


def fingers_closed(points: Array) -> Array:
    """Swing the digits, which MakeHuman spreads wide, towards the line of the middle finger."""
    base, posed = base_mesh(), points.copy()
    for side in "lr":
        bases, tips = (
            np.array([base.centre(points, f"joint-{side}-finger-{i}-{end}") for i in range(1, 6)])
            for end in (1, 4)
        )
        lines = unit(tips - bases)
        for name, root, line in zip(HAND_BONES[1:], bases, lines, strict=True):
            turn = swing(line, line + (0.8 if name == "thumb" else 3) * lines[2])
            weight = base.weight(*(f"{name}_0{i}_{side}" for i in (1, 2, 3)))
            posed += weight[:, None] * (root + turn.apply(points - root) - points)
    return posed


def seated(points: Array, look: Look) -> Array:
    """Rest each forearm on the table or in the lap, palm down."""
    base, points = base_mesh(), fingers_closed(points)
    posed = points.copy()
    table = TABLE_Y - look.eyes_at[1]
    for side, out, degrees in zip("lr", (1, -1), look.forearm_degrees, strict=True):
        shoulder, elbow, wrist, index, knuckle, pinky = (
            base.centre(points, f"joint-{side}-{joint}")
            for joint in ("shoulder", "elbow", "hand", "finger-2-1", "finger-3-1", "finger-5-1")
        )
        drop = min((shoulder[1] - table - 0.036) / np.linalg.norm(elbow - shoulder), 0.93)
        drop, spread = (0.98, 3) if degrees is None else (drop, 0.15)
        level = unit([spread * out, 0, 1]) * np.sqrt(1 - drop**2)
        upper = swing(elbow - shoulder, level - (0, drop, 0))
        new_elbow = shoulder + upper.apply(elbow - shoulder)
        rise = (table + 0.03 - new_elbow[1]) / np.linalg.norm(wrist - elbow)
        angle, rise = (0.6, -1.2) if degrees is None else (np.radians(degrees), rise)
        ahead = np.array([-out * np.sin(angle), rise, np.cos(angle)])
        lower = swing(upper.apply(wrist - elbow), ahead) * upper
        new_wrist = new_elbow + lower.apply(wrist - elbow)
        goal = [ahead * (1, 0, 1) + (0, 0.1, 0), np.cross(ahead, (0, out, 0))]
        hand = Rotation.align_vectors(goal, [knuckle - wrist, index - pinky], [np.inf, 1])[0]
        # The forearm takes half of the hand's twist, or the wrist would wring.
        twist = (hand * lower.inv()).as_rotvec() @ unit(ahead) * unit(ahead)
        lower = Rotation.from_rotvec(twist / 2) * lower
        hand_bones = [f"{bone}_0{i}_{side}" for bone in HAND_BONES[1:] for i in (1, 2, 3)]
        for bones, turn, old, new in (
            ([f"upperarm_{side}"], upper, shoulder, shoulder),
            ([f"lowerarm_{side}"], lower, elbow, new_elbow),
            ([f"hand_{side}", *hand_bones], hand, wrist, new_wrist),
        ):
            posed += base.weight(*bones)[:, None] * (new + turn.apply(points - old) - points)
    return posed


def head_share(points: Array, look: Look) -> Array:
    """How much of the head's turn each standing point takes. The shoulders take a little."""
    base = base_mesh()
    head, neck = base.weight("head"), base.weight("neck")
    trunk = 0.1 * ramp(points[:, 1], -0.38, -0.18) * (1 - base.weight("lowerarm", *HAND_BONES))
    share = head + 0.45 * neck + (1 - head - neck) * trunk
    soften = smoothing(base.quads["body"], len(points))
    share = soften @ (soften @ share)
    # Skin under the collar must move with the cloth, or it would poke through.
    return np.minimum(share, 0.1 + 0.9 * ramp(cover(points, look), 0, -0.035))


def cover(points: Array, look: Look) -> Array:
    """How far inside the top's neckline and cuffs each standing point is; negative if bare."""
    base = base_mesh()
    x, y, z = (points - base.centre(points, "joint-neck")).T
    collar = 0.004 - y - look.neckline * ramp(z, -0.02, 0.08) + 0.8 * np.maximum(abs(x) - 0.06, 0)
    collar[base.weight("head") > 0.3] = -1
    elbow, wrist = base.centre(points, "joint-l-elbow"), base.centre(points, "joint-l-hand")
    mirrored = np.column_stack([abs(points[:, 0]), points[:, 1:]])
    cuff = (elbow + look.sleeve * (wrist - elbow) - mirrored) @ unit(wrist - elbow)
    return np.where(base.weight("lowerarm", *HAND_BONES) > 0.2, cuff, collar)


def bare(points: Array, look: Look) -> tuple[Array, Array]:
    """The seated points and the quads of the skin that shows, tucked in under the hems."""
    quads, inside, posed = base_mesh().quads["body"], cover(points, look), seated(points, look)
    posed -= normals(posed, triangles(quads)) * 0.008 * ramp(inside, 0.005, 0.03)[:, None]
    return posed, quads[inside[quads].min(axis=1) < 0.02]


def loops(edges: Array) -> list[list[int]]:
    """Chain edges into closed loops of points."""
    left, found = edges.tolist(), []
    while left:
        loop = left.pop()
        while edge := next((edge for edge in left if loop[-1] in edge), None):
            left.remove(edge)
            loop.append(sum(edge) - loop[-1])
        found.append(loop[:-1])
    return found


def draped(cloth: Array, used: Array) -> Array:
    """Hang the front of a top in one smooth sheet, whatever lies under it."""
    x, y, z = cloth.T
    front = ramp(abs(x), 0.15, 0.11) * ramp(y, -0.21, -0.29) * ramp(z, -0.06, -0.02)
    front *= base_mesh().weight("lowerarm", *HAND_BONES) < 0.01
    terms = np.stack([np.ones_like(x), y, y**2, y**3, x**2, x**2 * y, x**4], 1)
    fitted = used[front[used] > 0.3]
    sheet = terms @ np.linalg.lstsq(terms[fitted], z[fitted])[0]
    return np.column_stack([x, y, z + front * (sheet - z)])


def top(points: Array, look: Look) -> Mesh:
    """A sweater: the skin, smoothed, let out and stretched over its hollows."""
    quads, inside = base_mesh().quads["body"], cover(points, look)
    arms = base_mesh().weight("upperarm", "lowerarm") > 0.5
    quads = quads[((inside > 0) & (arms | (points[:, 1] > WAIST_Y)))[quads].all(axis=1)]
    edges, _, on_border = edges_of(quads)
    hem = np.isin(np.arange(len(points)), edges[on_border])
    over_cloth, along_hem = smoothing(quads, len(points)), smoothing(edges[on_border], len(points))

    cloth = seated(points, look)
    for _ in range(6):
        cloth = np.where(hem[:, None], along_hem @ cloth, over_cloth @ cloth)
    cloth += normals(cloth, triangles(quads)) * (0.007 + 0.003 * ramp(inside, 0, 0.06))[:, None]
    cloth = draped(cloth, np.unique(quads))
    for _ in range(40):
        step, out = over_cloth @ cloth - cloth, normals(cloth, triangles(quads))
        hollow = (step * out).sum(axis=1) > 0
        cloth += step * (~hem * np.where(hollow, 1, 0.05))[:, None]

    refine, fine = subdivision(quads, len(points))
    follow = np.minimum(head_share(points, look), 0.1)
    cloth_points, shade = refine @ cloth, refine @ ramp(inside, 0.03, 0.02)
    x, y, z = cloth_points.T
    folds = np.sin(70 * y + 40 * abs(x) + 3 * np.sin(25 * z + 18 * x)) * ramp(y, -0.2, -0.36)
    cloth_points += normals(cloth_points, triangles(fine)) * 0.0014 * folds[:, None]
    colour = blend(rgb(look.top), 0.85 * rgb(look.top), shade)
    parts = [surface(cloth_points, fine, colour, follow=refine @ follow)]
    for loop in loops(edges[on_border]):
        closed = [*loop, *loop[:2]]
        band = sheets(tube(cloth[closed], 0.006), rgb(look.trim))
        band.follow[:] = follow[loop].mean()
        parts.append(band)
    return join(parts)
