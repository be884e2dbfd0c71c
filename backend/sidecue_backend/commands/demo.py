"""sidecue demo"""

import sys
from argparse import Namespace
from pathlib import Path

from sidecue_backend.commands import replay

SCENE = Path(__file__).parent.parent / "demo_scene.mp4"
WEARER = "Sam"


def run(options: Namespace) -> None:
    print(
        "This scene is synthetic: rendered people and synthetic voices. You are "
        f"{WEARER}, who wears the glasses.\nThe models get its sound, its pictures and your name.",
        file=sys.stderr if options.json else sys.stdout,
        flush=True,
    )
    fixed = {"file": SCENE, "name": [WEARER], "enrol": None, "url": None, "token": None}
    replay.run(Namespace(**vars(options), **fixed))
