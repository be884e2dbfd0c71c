"""Whether a stranger who looks like somebody who has left is given their label.

    python -m tools.scenes.record voices-test
    python -m tools.scenes.record everyday-test
    python -m benchmarks.strangers [SET ...]

In the middle of each scene a companion's face is away for a while. It comes back with their own
voice, or with that of somebody who has not been heard yet. The faces are simulated.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np
from benchmarks.cues import share
from tools.scenes.takes import Take, recorded, speaker_of

from sidecue_models import trace
from sidecue_models.events import Merged, Turn
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speech import Speech
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.seeing.sighting import Sighting

AWAY_SECONDS = 12


def with_absence(take: Take, leaves: str, absent: str, comes: str) -> Iterator[trace.Percept]:
    """`leaves` is there at first, and `absent` is not. Afterwards `comes` has the first's track."""
    seats, back = take.truth["seats"], take.truth["seconds"] / 2
    kept, hidden = seats.index(leaves), {seats.index(leaves), seats.index(absent)}
    for percept in take.percepts():
        time = percept.time if isinstance(percept, Sighting) else percept.heard_at
        there = leaves if time < back - AWAY_SECONDS else comes if time > back else None
        if isinstance(percept, Sighting):
            faces = {n: face for n, face in percept.faces.items() if n not in hidden}
            if there and (face := percept.faces.get(seats.index(there))):
                faces[kept] = face
            percept = replace(percept, faces=faces)
        elif isinstance(percept, Speech):
            span = percept.stretch.start, percept.stretch.end
            if speaker_of([span], take.turns) in {leaves, absent} - {there}:
                continue
        yield percept


def under_old_label(take: Take, model: SpeakerModel, *seats: str) -> tuple[int, int]:
    """Of the turns by whoever came, those that were told under the label of whoever left."""
    interpreter = Interpreter(take.identifier(model), WearerNames([]), None, None)
    leaves, _, comes = seats
    before, after = [], []
    for event in (e for p in with_absence(take, *seats) for e in interpreter.take(p)):
        if isinstance(event, Merged):
            before = [event.into if label == event.source else label for label in before]
        elif isinstance(event, Turn) and event.text:
            speaker = speaker_of([(event.start, event.end)], take.turns)
            if event.heard_at < take.truth["seconds"] / 2:
                before += [event.speaker] * (speaker == leaves and bool(event.speaker))
            elif speaker == comes and before:
                after.append(event.speaker == max(before, key=before.count))
    return sum(after), len(after)


def main(*sets: str) -> None:
    model = SpeakerModel.load()
    for name in sets or ("voices-test", "everyday-test"):
        takes = [Take(path, fps=5) for path in recorded(name) if "+" not in path.stem]
        rows = [
            [
                np.sum([under_old_label(take, model, *two, two[at]) for two in pairs], axis=0)
                for at in (0, 1)
            ]
            for take in takes
            if (pairs := [*permutations(take.truth["seats"], 2)])
        ]
        print(f"{name}: turns under the label of whoever left, in {len(rows)} scenes")
        for title, counts in zip(
            ("their own", "a stranger's"), np.swapaxes(rows, 0, 1), strict=True
        ):
            print(f"  {title}: {share(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
