"""Where the speaker and the others faced around a turn, as the cue model weighs it."""

import math
from collections.abc import Collection, Sequence
from statistics import fmean, median

from sidecue_models.fitted.trees import UNKNOWN
from sidecue_models.seeing.sighting import NEAR_YAW, Face, Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

BEFORE_SECONDS, ENDING_SECONDS = 1.5, 0.5
EYE_NOISE_DEGREES = 12  # eyes that follow the head measure 0, give or take 7
# In degrees. A head that is turned to the wearer measures within about these of straight ahead.
YAW_SPREAD, LOWERED_PITCH, PITCH_SPREAD = 13, -8, 5
STILLS_SECONDS = 3.0  # with one frame every few seconds, so old a one stands in for the turn's own


def gaze_features(
    lookback: SightingBuffer, tracks: Collection[int], start: float, end: float, now: float
) -> dict[str, float]:
    """`tracks` are the speaker's, if they have a face."""
    span = lookback.between(start, now)
    if not (recent := lookback.between(start - STILLS_SECONDS, now)):
        return {}
    during = [sighting for sighting in span if sighting.time <= end] or recent[-1:]
    ending = [sighting for sighting in span if -ENDING_SECONDS <= sighting.time - end <= 0.2]
    parts = {
        "before": lookback.between(start - BEFORE_SECONDS, start - 0.3),
        "during": during[len(during) // 4 :],  # people take a moment to turn
        "ending": ending,
        "after": [sighting for sighting in span if sighting.time > max(end + 0.4, now - 0.7)],
    }
    features = {
        "frames": len(span),
        "faces known": len(recent[-1].places.keys() - recent[-1].still),
        "speaker seen": fmean(bool(_faces([sighting], tracks)) for sighting in during),
    }
    for part, sightings in parts.items():
        features |= {f"{name} {part}": v for name, v in _speaker(sightings, tracks).items()}
        features |= {f"{name} {part}": v for name, v in _others(sightings, tracks).items()}
    for name, first, second in (("turned in", "before", "ending"), ("stays", "ending", "after")):
        features[name] = features.get(f"askew {first}", UNKNOWN) - features.get(
            f"askew {second}", UNKNOWN
        )
    if faces := _faces(lookback.between(start - 25, now), tracks):
        pitches = sorted(face.pitch for face in faces)
        features["usually facing"] = fmean(face.is_towards_camera for face in faces)
        # Some people turn their head further than others, and some faces measure as if they did.
        turn = features["usual turn"] = sorted(abs(face.yaw) for face in faces)[len(faces) * 4 // 5]
        for part in ("during", "ending", "after"):
            if (pitch := features.get(f"pitch {part}")) is not None:
                features[f"lowered {part}"] = pitches[len(pitches) * 9 // 10] - pitch
                features[f"share of turn {part}"] = features[f"yaw {part}"] / max(turn, NEAR_YAW)
    return features


def turn_towards(
    sightings: Sequence[Sighting], tracks: Collection[int], theirs: Collection[int]
) -> float:
    """How many degrees a speaker is turned from the camera towards somebody, or away if under 0."""
    turns = [
        _gaze(face) * (1 if seen.places[track] > face.x else -1)
        for seen in sightings
        for face in _faces([seen], tracks)
        for track in theirs
        if track in seen.places
    ]
    return median(turns) if turns else UNKNOWN


def _faces(sightings: Sequence[Sighting], tracks: Collection[int]) -> list[Face]:
    return [seen.faces[track] for seen in sightings for track in tracks if track in seen.faces]


def _gaze(face: Face) -> float:
    """Where the head points, and the eyes too where they are plainly turned."""
    return face.yaw + face.eyes - min(max(face.eyes, -EYE_NOISE_DEGREES), EYE_NOISE_DEGREES)


def _askew(yaw: float, pitch: float) -> float:
    """How far from the camera a face is turned. Looking down counts for more, and up for none."""
    return math.hypot(yaw, 1.5 * min(pitch, 0))


def _attention(face: Face) -> float:
    """From 1 for a face that is turned to the camera, smoothly to 0 as it turns aside or down."""
    is_level = 0.5 + 0.5 * math.tanh((face.pitch - LOWERED_PITCH) / PITCH_SPREAD)
    return math.exp(-0.5 * (_gaze(face) / YAW_SPREAD) ** 2) * is_level


def _speaker(sightings: Sequence[Sighting], tracks: Collection[int]) -> dict[str, float]:
    if not (faces := _faces(sightings, tracks)):
        return {}
    yaw, x, last = median(map(_gaze, faces)), faces[-1].x, sightings[-1]
    pitch = median(face.pitch for face in faces)
    others = [place for t, place in last.places.items() if t not in tracks and t not in last.still]
    that_way = sum((place - x) * yaw > 0 for place in others)
    return {
        "yaw": abs(yaw),
        "yaw to others": abs(yaw) if that_way else 0.0,
        "people that way": that_way,
        "askew": _askew(yaw, pitch),
        "least askew": min(_askew(face.yaw, face.pitch) for face in faces),
        "head yaw": abs(median(face.yaw for face in faces)),
        "pitch": pitch,
        "facing": fmean(face.is_towards_camera for face in faces),
        "attention": fmean(map(_attention, faces)),
        "off centre": abs(x - 0.5),
    }


def _others(sightings: Sequence[Sighting], tracks: Collection[int]) -> dict[str, float]:
    facing, attending = [], []
    for seen in sightings:
        speaker = next((seen.places[track] for track in tracks if track in seen.places), None)
        for track, face in seen.faces.items():
            if track not in tracks and track not in seen.still:
                facing.append(face.is_towards_camera)
                if speaker is not None:
                    attending.append(face.yaw if speaker > face.x else -face.yaw)
    features = {"others facing": fmean(facing)} if facing else {}
    return features | ({"others turned to speaker": fmean(attending)} if attending else {})
