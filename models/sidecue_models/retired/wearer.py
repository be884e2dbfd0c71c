"""Which voice is the wearer's, when they have not enrolled. Loudness alone never decides."""

from collections.abc import Collection

import numpy as np

from sidecue_models.retired.profile import Profile

RULED_OUT = -2.0  # evidence against a face, after which it is not this voice's
LEAST_SECONDS = 1.5
UNDECIDED_SECONDS = 15.0
FAR_DECIBELS = -5.0  # against the others; the microphone is on the wearer
# Log odds, chosen on re-enactments of the training meetings. Listeners turn to whoever speaks, but
# not while they watch a screen. The wearer's voice is still the nearest then: the driest, and
# mostly the loudest. Each cue has the value at which it says nothing, and a weight.
EVEN_FACED, FACED_WEIGHT = 0.3, 10.0
EVEN_DRYNESS, DRYNESS_WEIGHT, DRYNESS_BOUNDS = 1.25, 1.5, (-3.0, 4.0)
EVEN_DECIBELS, DECIBELS_WEIGHT, MOST_FOR_LOUDNESS = 2.0, 0.2, 1.0
DRYNESS_SECONDS = 6.0  # of speech, before its dryness counts in full
WITHDRAWN = -3.0  # at this, a voice that was taken for the wearer's no longer is


def is_wearer(profile: Profile, seen: Collection[Profile], unheard: Collection[int]) -> bool:
    """A voice that no face speaks, and that people turn to the camera for or that is the nearest.

    `seen` are the voices that have a face, and `unheard` the tracks that have no voice.
    """
    if profile.watched_seconds < LEAST_SECONDS or max(profile.ties.values(), default=0) > 1:
        return False
    if any(profile.ties[track] > RULED_OUT for track in unheard):
        return False
    return _evidence(profile, seen) >= 0


def is_still_wearer(profile: Profile, seen: Collection[Profile]) -> bool:
    """The first voice had none to be compared with, and may be a companion's out of view."""
    return profile.watched_seconds < LEAST_SECONDS or _evidence(profile, seen) > WITHDRAWN


def could_be_wearer(profile: Profile, seen: Collection[Profile]) -> bool:
    """Too early to tell: a near voice that no face in view has claimed."""
    own = profile.voice.decibels
    lead = own - max((other.voice.decibels for other in seen), default=own)
    is_new = 0 < profile.watched_seconds < UNDECIDED_SECONDS
    return is_new and profile not in seen and lead > FAR_DECIBELS


def _evidence(profile: Profile, seen: Collection[Profile]) -> float:
    faced = FACED_WEIGHT * (profile.faced_seconds / profile.watched_seconds - EVEN_FACED)
    own, others = profile.voice, [other.voice for other in seen if other.voice.seconds >= 2]
    if not others:
        return faced
    usual = np.average(
        [(voice.dryness, voice.decibels) for voice in others],
        axis=0,
        weights=[voice.seconds for voice in others],
    )
    drier, louder = np.subtract((own.dryness, own.decibels), usual)
    dry = np.clip(DRYNESS_WEIGHT * (drier - EVEN_DRYNESS), *DRYNESS_BOUNDS)
    loud = min(DECIBELS_WEIGHT * (louder - EVEN_DECIBELS), MOST_FOR_LOUDNESS)
    return float(faced + dry * min(1, own.seconds / DRYNESS_SECONDS) + loud)
