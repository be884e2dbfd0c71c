"""Which voice is the wearer's, when they have not enrolled. Loudness alone never decides."""

from collections.abc import Collection

from sidecue_models.people.profile import Profile

RULED_OUT = -2.0  # evidence against a face, after which it is not this voice's
LEAST_SECONDS = 1.5
UNDECIDED_SECONDS = 15.0
# Listeners turn to whoever speaks. In re-enactments of IS1006b, 0.4 to 0.6 of the faces in view are
# turned to the camera while the wearer speaks, and 0.1 in the one where the wearer never does.
FACED_SHARE, FACED_SHARE_IF_LOUD = 0.3, 0.2
LOUD_DECIBELS, FAR_DECIBELS = 3.0, -5.0  # against the others; the microphone is on the wearer


def is_wearer(profile: Profile, seen: Collection[Profile], unheard: Collection[int]) -> bool:
    """A voice that no face speaks, that people turn to the camera for, and that is not far off.

    `seen` are the voices that have a face, and `unheard` the tracks that have no voice.
    """
    if profile.watched_seconds < LEAST_SECONDS or max(profile.ties.values(), default=0) > 1:
        return False
    if any(profile.ties[track] > RULED_OUT for track in unheard):
        return False
    lead = _lead(profile, seen)
    needed = FACED_SHARE_IF_LOUD if lead >= LOUD_DECIBELS else FACED_SHARE
    return lead > FAR_DECIBELS and profile.faced_seconds / profile.watched_seconds >= needed


def could_be_wearer(profile: Profile, seen: Collection[Profile]) -> bool:
    """Too early to tell: a near voice that no face in view has claimed."""
    is_new = 0 < profile.watched_seconds < UNDECIDED_SECONDS
    return is_new and profile not in seen and _lead(profile, seen) > FAR_DECIBELS


def _lead(profile: Profile, seen: Collection[Profile]) -> float:
    own = profile.voice.decibels
    return own - max((other.voice.decibels for other in seen), default=own)
