"""Fixed scenes, on which neither figure may drop under its floor.

The traces are of held-out scripts in synthetic voices. `python -m tools.scenes.fixed` writes them.
"""

from pathlib import Path

import pytest
from acting import PLACES, sightings, told

from sidecue_models import trace
from sidecue_models.datasets.recordings import read_labels
from sidecue_models.evaluation.scenes import score

TRACES = sorted(Path(__file__).parent.glob("scenes/*.trace"))


@pytest.mark.parametrize(
    ("has_camera", "precision", "recall"), [(True, 0.85, 0.85), (False, 0.75, 0.7)]
)
def test_everyday_talk(stages, has_camera, precision, recall):
    scenes = []
    for path in TRACES:
        turns, heard = read_labels(path), list(trace.read_records(path))
        seats = sorted({turn.speaker for turn in turns} & PLACES.keys())
        own = next(turn for turn in turns if turn.speaker == "wearer")
        seen = sightings(turns, seats, heard) if has_camera else ()
        first = () if has_camera else [trace.Enrolled(own.start, own.end)]
        scenes.append((turns, told(stages, trace.read_header(path).names, heard, seen, first)))
    figures = score(scenes)
    assert figures["questions"] >= 30
    assert figures["precision"] >= precision
    assert figures["question_recall"] >= recall
