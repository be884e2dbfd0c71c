"""Whom a speaker faces, in words. A small vision model barely sees this unaided."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from sidecue_models.people.players import WEARER, label
from sidecue_models.seeing.lookback import Lookback
from sidecue_models.seeing.sighting import CAMERA_YAW, DOWN_PITCH, NEIGHBOUR_YAW, Sighting

# Facing the camera is worded as facing any other player is, so one lesson serves for all of them.
CAMERA, NEAR = label(WEARER), f"near {label(WEARER)}"
DOWN, AWAY, UNSEEN = "down", "away", "unseen"
PARTS = 3  # the start, the middle and the end of a turn

CENTRED = 0.12  # of the frame's width, either side of its middle
NEARBY_SECONDS = 0.5


def facing(
    lookback: Lookback, players: Mapping[int, int], speaker: int | None, start: float, end: float
) -> tuple[str, ...]:
    """A word for each part of the turn, or none if the speaker was unseen. Players go by track."""
    words = []
    for begin, finish in pairwise(np.linspace(start, end, PARTS + 1)):
        span = lookback.between(begin, finish) or lookback.between(begin - NEARBY_SECONDS, finish)
        seen = Counter(_target(sighting, players, speaker) for sighting in reversed(span))
        del seen[UNSEEN]
        words.append(seen.most_common(1)[0][0] if seen else UNSEEN)
    return () if set(words) == {UNSEEN} else tuple(words)


def _target(sighting: Sighting, players: Mapping[int, int], speaker: int | None) -> str:
    places = {players[track]: x for track, x in sighting.places.items() if track in players}
    if speaker == WEARER:
        ahead = [player for player, x in places.items() if abs(x - 0.5) < CENTRED]
        return label(ahead[0]) if ahead and sighting.faces else AWAY
    faces = [face for track, face in sighting.faces.items() if players.get(track, -1) == speaker]
    if not faces:
        return UNSEEN
    face = faces[0]
    if face.pitch < DOWN_PITCH:
        return DOWN
    if face.is_towards_camera:
        return CAMERA if abs(face.yaw) < CAMERA_YAW else NEAR
    that_way = sorted(
        (abs(x - face.x), player)
        for player, x in places.items()
        if player != speaker and (x - face.x) * face.yaw > 0
    )
    if not that_way:
        return AWAY
    # Round a table, the nearest neighbour takes the widest turn of the head.
    return label(that_way[0 if abs(face.yaw) > NEIGHBOUR_YAW else -1][1])
