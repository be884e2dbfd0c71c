"""Whom each person faces, in words. A small vision model barely sees this unaided."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from sidecue_models.people.players import WEARER, label
from sidecue_models.seeing.sighting import CAMERA_YAW, DOWN_PITCH, NEIGHBOUR_YAW, Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

# Facing the camera is worded as facing any other player is, so one lesson serves for all of them.
CAMERA, NEAR = label(WEARER), f"near {label(WEARER)}"
DOWN, AWAY, UNSEEN = "down", "away", "unseen"
PARTS = 3  # the start, the middle and the end of a turn

CENTRED = 0.12  # of the frame's width, either side of its middle
NEARBY_SECONDS = 0.5


Looks = tuple[Mapping[str, float], ...]  # for each part, its shares by target; empty if unseen


def looks(
    lookback: SightingBuffer, players: Mapping[int, int], start: float, end: float
) -> dict[int, Looks]:
    """Where each player who was seen faced during a turn. `players` goes by track."""
    spans = [
        lookback.between(begin, finish) or lookback.between(begin - NEARBY_SECONDS, finish)
        for begin, finish in pairwise(np.linspace(start, end, PARTS + 1))
    ]
    found = {
        player: tuple(_shares(span, players, player) for span in spans)
        for player in sorted({WEARER, *players.values()})
    }
    return {player: parts for player, parts in found.items() if any(parts)}


def in_words(parts: Looks) -> tuple[str, ...]:
    return tuple(max(part, key=part.__getitem__, default=UNSEEN) for part in parts)


def _shares(span: list[Sighting], players: Mapping[int, int], player: int) -> dict[str, float]:
    seen = Counter(_target(sighting, players, player) for sighting in reversed(span))
    del seen[UNSEEN]
    return {target: count / seen.total() for target, count in seen.items()}


def _target(sighting: Sighting, players: Mapping[int, int], who: int) -> str:
    places = {players[track]: x for track, x in sighting.places.items() if track in players}
    if who == WEARER:
        ahead = [player for player, x in places.items() if abs(x - 0.5) < CENTRED]
        return label(ahead[0]) if ahead and sighting.faces else AWAY
    faces = [face for track, face in sighting.faces.items() if players.get(track, -1) == who]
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
        if player != who and (x - face.x) * face.yaw > 0
    )
    if not that_way:
        return AWAY
    # Round a table, the nearest neighbour takes the widest turn of the head.
    return label(that_way[0 if abs(face.yaw) > NEIGHBOUR_YAW else -1][1])
