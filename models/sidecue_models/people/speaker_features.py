"""What the speaker model weighs, for each person who may have said some speech."""

import math
from collections.abc import Sequence

from sidecue_models.fitted.trees import UNKNOWN, Features
from sidecue_models.people.person import Evidence, Person
from sidecue_models.people.players import WEARER
from sidecue_models.people.voice_space import VoiceSpace

LANE_HOLDS_SECONDS = 5.0  # the segmenter's window
# A saved voice has no level in this room yet, so it is taken to fit as a voice usually does.
USUAL_OF_ONE_VOICE = {
    "their share": 0.25,
    "their overlap": 0,
    "decibels apart": 1.5,
    "dryness apart": 1.5,
    "gap": 20,
}


def speaker_features(said: Evidence, people: Sequence[Person], space: VoiceSpace) -> list[Features]:
    """One for each person, in order. Somebody new is a person with no voice and no face."""
    voices = [_voice_odds(said, person, space) for person in people]
    lips = [_most([said.lips.get(track, UNKNOWN) for track in person.tracks]) for person in people]
    lanes = [_lane(said, person, people) for person in people]
    profiles = [(person, person.profile) for person in people if person.profile]
    others = [profile for person, profile in profiles if person.player != WEARER]
    own = next((person.voice for person in people if person.player == WEARER), None)
    seconds_known = sum(profile.seconds for _, profile in profiles)
    unheard = [i for i, person in enumerate(people) if person.tracks and not person.profile]
    shared = {
        "seconds": said.seconds,
        "stretches": 0 if said.lane is not None else len(said.spans),
        "overlapped": said.overlapped,
        "is under": said.is_under,
        "voices known": sum(not math.isnan(odds) for odds in voices),
        "seconds known": seconds_known,
        "best voice": _most(voices),
        "best lips": _most([*said.lips.values()]),
        "faces watched": len(said.lips),
        "faces unheard": len(unheard),
        "faces unheard and unwatched": sum(math.isnan(lips[i]) for i in unheard),
        "faced camera": said.faced if said.watched_seconds else UNKNOWN,
        "wearer known": own.seconds if own else 0,
        "lane taken": _most([lane["same lane"] for lane in lanes if lane]),
    }
    if said.voice:
        shared |= {
            "dryness": said.dryness,
            "drier than others": said.dryness - _most([other.dryness for other in others]),
            "louder than others": said.decibels - _most([other.decibels for other in others]),
        }
    cases = []
    for i, person in enumerate(people):
        case = shared | lanes[i]
        case |= {
            "is wearer": person.player == WEARER,
            "is new": not (person.profile or person.tracks or person.player == WEARER),
            "has face": bool(person.tracks),
            "has label": person.player is not None,
            "is certain": person.is_certain,
            "their seconds": known.seconds if (known := person.voice) else 0,
            "voice": voices[i],
            "voice lead": voices[i] - _most([*voices[:i], *voices[i + 1 :]]),
            "lips": lips[i],
            "other lips": _most([odds for t, odds in said.lips.items() if t not in person.tracks]),
        }
        if (profile := person.profile) and said.voice:
            case |= {
                "their share": profile.seconds / max(seconds_known, 1e-9),
                "their overlap": profile.overlapped,
                "decibels apart": abs(said.decibels - profile.decibels),
                "dryness apart": abs(said.dryness - profile.dryness),
                "their lips": _most([profile.lips.get(t, UNKNOWN) for t in person.tracks]),
            }
        elif person.saved:
            case = USUAL_OF_ONE_VOICE | case
        cases.append(case)
    return list(cases)


def _voice_odds(said: Evidence, person: Person, space: VoiceSpace) -> float:
    return space.log_odds(said.voice, known) if said.voice and (known := person.voice) else UNKNOWN


def _lane(said: Evidence, person: Person, people: Sequence[Person]) -> dict[str, float]:
    """Within its window, the segmenter tells voices apart better than their embeddings do."""
    if said.lane is None or person.last is None:
        return {}
    gap = said.spans[0][0] - person.last.spans[0][1]
    is_near = gap < LANE_HOLDS_SECONDS
    last = person.last
    # A lane goes to one voice after another, and says little of somebody who was only a guess.
    is_passed_on = any(
        other.last and other.last.lane == last.lane and other.last.spans > last.spans
        for other in people
    )
    return {
        "gap": gap,
        "same lane": said.lane == last.lane if is_near else UNKNOWN,
        "lane passed on": is_passed_on,
        "last was learnt": last in person.samples or last in person.certain,
        "last overlapped": last.overlapped,
    }


def _most(values: Sequence[float]) -> float:
    return max((value for value in values if not math.isnan(value)), default=UNKNOWN)
