"""One voice as heard so far, and how well a piece of speech fits it.

Evidence is in log odds: positive for, negative against, and zero when it says nothing.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from sidecue_models.hearing.voices import Voice
from sidecue_models.people.lips import Glimpse

VOICE_SLOPE = 30.0  # likeness is 1 between samples of one voice, and 0.7 to 0.9 between two
REMEMBERED_SECONDS = 60.0  # of speech, so that a profile follows a change of seat or room
STRONGEST_TIE = 12.0  # so that a wrong tie can be undone


def likeness(a: Voice, b: Voice) -> float:
    """Cosine similarity, corrected for how far short samples fall from their own voice."""
    expected = math.prod((1 + 0.65 / (voice.seconds + 0.2)) ** -0.5 for voice in (a, b))
    return float(a.embedding @ b.embedding / expected)


@dataclass(eq=False)
class Profile:
    voice: Voice
    player: int | None = None
    is_enrolled: bool = False
    # By track: the evidence so far that this face speaks when this voice is heard.
    ties: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    watched_seconds: float = 0.0  # of speech while any face was in view
    faced_seconds: float = 0.0  # the same, times the share of faces turned to the camera

    def evidence(self, voice: Voice | None, match: float) -> float:
        """That this is the same voice, where a likeness of `match` is even odds."""
        if voice is None:
            return 0.0
        trust = min(1, voice.seconds / 1.5, self.voice.seconds / 2)
        level = 0.5 - min(1.5, ((voice.decibels - self.voice.decibels) / 6) ** 2)
        evidence = trust * VOICE_SLOPE * (likeness(voice, self.voice) - match) + level
        return float(np.clip(evidence, -6, 4))

    @classmethod
    def of(cls, voice: Voice, glimpse: Glimpse) -> "Profile":
        watched = voice.seconds if glimpse.lips else 0.0
        ties = defaultdict(float, glimpse.lips)
        return cls(voice, None, False, ties, watched, watched * glimpse.facing_camera)

    def absorb(self, other: "Profile") -> None:
        old, new = self.voice, other.voice
        seconds = min(old.seconds, REMEMBERED_SECONDS) + new.seconds
        share = new.seconds / seconds
        mean = old.embedding + share * (new.embedding - old.embedding)
        decibels = old.decibels + share * (new.decibels - old.decibels)
        dryness = old.dryness + share * (new.dryness - old.dryness)
        self.voice = Voice(mean / np.linalg.norm(mean), seconds, decibels, dryness)
        self.is_enrolled |= other.is_enrolled
        self.watched_seconds += other.watched_seconds
        self.faced_seconds += other.faced_seconds
        for track, evidence in other.ties.items():
            self.ties[track] = min(max(self.ties[track] + evidence, -STRONGEST_TIE), STRONGEST_TIE)
