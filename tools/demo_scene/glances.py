"""Render the demo's three people with known head and eye directions, for benchmarks/seeing.py.

Run it as make.py is run, with that script's dependencies:

    uv run --with-requirements tools/demo_scene/make.py tools/demo_scene/glances.py FOLDER
"""

import sys
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import renderer
from acting import Pose
from cast import CAST
from stage import Stage

HEADS, EYES = (-30, -15, 0, 15, 30), (-20, -10, 0, 10, 20)  # degrees towards the picture's right


def main() -> None:
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    renderer.WIDTH, renderer.HEIGHT, renderer.OVERSAMPLING = 1920, 1080, 1
    stage = Stage(np.random.default_rng(0))
    for head, eyes in product(HEADS, EYES):
        pose = Pose((head, 0, 0), {"glance": float(np.radians(eyes))})
        picture = stage.picture((0, -8.5, 0), dict.fromkeys(CAST, pose))
        cv2.imwrite(str(folder / f"head{head:+}_eyes{eyes:+}.png"), picture[..., ::-1])


if __name__ == "__main__":
    main()
