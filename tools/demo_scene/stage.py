"""Puts the people in the room, and takes the wearer's picture of them."""

from dataclasses import replace

import cv2
import numpy as np
from acting import Pose
from body import standing, top
from cast import CAST, Look
from conversation import Seat
from face import features, skin
from hair import hair
from mesh import Array, Mesh, join
from renderer import HEIGHT, Model, Renderer
from room import backdrop, chair, table
from scipy.spatial.transform import Rotation

CAPTION = "Synthetic scene: rendered people, synthetic voices"
NECK = np.array([0, -0.055, -0.085])  # what the head turns about, from between the eyes


def facing_wearer(look: Look) -> Rotation:
    x, _, z = look.eyes_at
    return Rotation.from_euler("y", np.arctan2(-x, -z))


def person(look: Look, rng: np.random.Generator) -> Mesh:
    points = standing(look)
    face = skin(points, look)
    parts = [
        face,
        features(points, face, look),
        hair(points, look, rng),
        top(points, look),
        chair(),
    ]
    return join(parts).turned(facing_wearer(look).as_matrix()).at(*look.eyes_at)


def captioned(picture: Array) -> Array:
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.45
    (width, height), _ = cv2.getTextSize(CAPTION, font, scale, 1)
    picture[HEIGHT - height - 22 : HEIGHT - 8, 8 : width + 24] //= 3
    cv2.putText(picture, CAPTION, (16, HEIGHT - 16), font, scale, (255, 255, 255), 1, cv2.LINE_AA)
    return picture


class Stage:
    def __init__(self, rng: np.random.Generator) -> None:
        self._renderer = renderer = Renderer()
        people = [person(look, rng) for look in CAST.values()]
        furniture, room = table(rng), backdrop(rng)
        # Shadows are worked out once, with mouths ajar so that the lips are not black inside.
        near = join([*people, furniture])
        openings = renderer.openings(replace(near, points=near.points + 0.4 * near.shapes["speak"]))
        *on_people, on_table = np.split(openings, np.cumsum([len(p.points) for p in people]))
        self._people = {
            seat: Model(renderer, mesh, opening)
            for seat, mesh, opening in zip(CAST, people, on_people, strict=True)
        }
        self._still = [
            Model(renderer, furniture, on_table),
            Model(renderer, room, renderer.openings(room)),
        ]

    def picture(self, wearer: tuple[float, float, float], poses: dict[Seat, Pose]) -> Array:
        self._renderer.begin(wearer)
        for seat, model in self._people.items():
            look, pose = CAST[seat], poses[seat]
            body = facing_wearer(look)
            turn = body * Rotation.from_euler("YXZ", pose.head, degrees=True) * body.inv()
            model.pose(pose.shapes, body.apply(NECK) + look.eyes_at, turn)
            model.draw()
        for model in self._still:
            model.draw()
        return captioned(self._renderer.finish())
