"""A person, and the evidence that some speech gives of whose it is."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sidecue_models.people.voice_space import VoicePrint

# So many recent samples make a voice, so that it follows a change of seat or room.
REMEMBERED_SAMPLES = 30


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of one stretch of speech, or of several pooled."""

    spans: tuple[tuple[float, float], ...]
    voice: VoicePrint | None
    decibels: float
    dryness: float
    overlapped: float  # the share of it in which somebody else spoke too
    lips: dict[int, float]  # by track: the log odds that this face spoke
    watched_seconds: float  # of it while any face was in view
    faced: float  # the share of those faces that were turned to the camera
    lane: int | None = None  # the segmenter's own speaker, for a single stretch
    is_under: bool = False  # it lay wholly under another's speech, whose voice it mostly has

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans)

    @classmethod
    def pooled(cls, parts: Sequence["Evidence"]) -> "Evidence":
        voices = [part.voice for part in parts if part.voice]
        seconds = [part.voice.seconds if part.voice else 1e-3 for part in parts]
        levels = [(part.decibels, part.dryness, part.overlapped) for part in parts]
        decibels, dryness, overlapped = np.average(levels, axis=0, weights=seconds).tolist()
        lips = defaultdict[int, float](float)
        for part in parts:
            for track, odds in part.lips.items():
                lips[track] += odds
        watched = sum(part.watched_seconds for part in parts)
        faced = sum(part.faced * part.watched_seconds for part in parts) / max(watched, 1e-9)
        spans = tuple(span for part in parts for span in part.spans)
        voice = VoicePrint.mean(voices) if voices else None
        return cls(spans, voice, decibels, dryness, overlapped, dict(lips), watched, faced)


@dataclass(eq=False)
class Person:
    player: int | None = None  # their number; a doubtful voice has yet to earn one
    tracks: set[int] = field(default_factory=set)
    seen_with: set[int] = field(default_factory=set)  # tracks that are certainly other people
    samples: deque[Evidence] = field(default_factory=lambda: deque(maxlen=REMEMBERED_SAMPLES))
    # Speech that the wearer has said is this person's. No later evidence takes it away.
    certain: deque[Evidence] = field(default_factory=lambda: deque(maxlen=REMEMBERED_SAMPLES))
    profile: Evidence | None = None  # both of those, pooled
    last: Evidence | None = None  # their newest speech, whether or not it was learnt from
    spoke: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=8))  # lately
    last_known: float = 0.0  # when they were last seen or heard
    is_ignored: bool = False
    saved: VoicePrint | None = None  # the wearer's voice, as their own device has kept it

    @property
    def voice(self) -> VoicePrint | None:
        known = [voice for voice in (self.saved, self.profile and self.profile.voice) if voice]
        return VoicePrint.mean(known) if len(known) > 1 else next(iter(known), None)

    @property
    def is_certain(self) -> bool:
        return bool(self.certain or self.saved)

    def learn(self, samples: Sequence[Evidence], is_certain: bool = False) -> None:
        (self.certain if is_certain else self.samples).extend(samples)
        known = [*self.certain, *self.samples]
        self.profile = Evidence.pooled(known) if known else None

    def unlearn(self, samples: Sequence[Evidence]) -> None:
        for kept in (self.samples, self.certain):
            for sample in [sample for sample in kept if sample in samples]:
                kept.remove(sample)
        self.last = None if self.last in samples else self.last
        self.learn([])

    def give(self, samples: Sequence[Evidence], to: "Person", last: Evidence | None) -> None:
        """This speech was another's, and `last` is now that person's newest."""
        to.learn(samples)
        to.last = last
        self.unlearn(samples)
