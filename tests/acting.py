"""Plays what was heard through a session with the real models, with made-up heads to go with it."""

from heapq import merge

import numpy as np

from sidecue_backend.cli.tracing import played
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.hearing.speech import Speech
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.trace import NO_PICTURE

PLACES = {"left": 0.2, "middle": 0.5, "right": 0.8}
FPS, TURNED, LOWERED = 5, 32, -14


def sightings(turns, seats, heard):
    """A speaker faces whom they address, or else looks down. A listener faces the speaker."""
    rng, levels = np.random.default_rng(0), {}
    for speech in (each for each in heard if isinstance(each, Speech) and each.clauses):
        steps = enumerate(speech.loudness / speech.loudness.max(), round(50 * speech.stretch.start))
        levels.update(steps)
    for time in np.arange(0, turns[-1].end + 3, 1 / FPS).tolist():
        turn = next((turn for turn in reversed(turns) if turn.start <= time), turns[0])
        faces = {}
        for track, seat in enumerate(seats):
            is_speaking, x = turn.speaker == seat, PLACES[seat]
            at = ",".join(turn.to) if is_speaking else turn.speaker
            yaw = TURNED * np.sign(PLACES.get(at, x) - x) + rng.normal(0, 3)
            pitch = LOWERED * (at not in ("wearer", *seats)) + rng.normal(0, 2)
            is_open = is_speaking and time < turn.end
            mouth = 0.08 * is_open * levels.get(round(50 * time), 0) + rng.normal(0.005, 0.001)
            faces[track] = Face((x - 0.05, 0.3, x + 0.05, 0.5), yaw, pitch, mouth, {})
        yield Sighting(time, faces, {n: face.x for n, face in faces.items()}, NO_PICTURE)


def told(stages, names, heard, seen=(), first=()):
    """The messages, as they are on the wire."""
    hello = Hello(token="", audio=AUDIO, wearer=Wearer(names=names), subscribe=["turn"])
    records = merge(seen, heard, key=_time)
    return [each.model_dump(by_alias=True) for each in played(stages, hello, [*first, *records])]


def _time(record):
    return record.time if isinstance(record, Sighting) else record.heard_at
