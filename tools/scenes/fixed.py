"""Copies a few held-out scenes to the tests, which hold the cue's figures above a floor.

    python -m tools.scenes.fixed

Only what was heard is kept, and only of scenes without recorded noise, so nothing in them is from
`../shared`.
"""

import json
from pathlib import Path

from tools.scenes.catalogue import has_noise
from tools.scenes.takes import Take, recorded

from sidecue_models import trace
from sidecue_models.datasets.recordings import EVERYONE, SEATS

FOLDER, COUNT = Path(__file__).parents[2] / "tests" / "cues" / "scenes", 7
UNSEEN = "5"  # the seat of whoever is out of view, or on the phone


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for path in [path for path in recorded("everyday-test") if not has_noise(path.stem)][:COUNT]:
        take = Take(path, fps=0)
        with trace.writing(FOLDER / path.name, trace.read_header(path)) as write:
            for record in take.percepts():
                write(record)
        rows = ",\n".join(json.dumps(_labelled(turn)) for turn in take.turns)
        (FOLDER / f"{path.stem}.json").write_text(f'{{"turns": [\n{rows}\n]}}\n')


def _labelled(turn: dict) -> dict:
    speaker, *to = (r if r in SEATS else UNSEEN for r in (turn["speaker"], *(turn["to"] or ())))
    return turn | {"speaker": speaker, "to": [EVERYONE] if len(to) > 1 else to}


if __name__ == "__main__":
    main()
