"""A turn, as the cue model keeps it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sidecue_models.fitted.trees import Features
from sidecue_models.people.identifier import Identified
from sidecue_models.people.players import WEARER

RUNS_ON_SECONDS = 0.8  # one speaker's turns this close together are one remark


@dataclass(frozen=True)
class Said:
    start: float
    end: float
    text: str  # with "Player0" for the wearer's name
    who: Identified
    is_followed: bool = False  # by more of the same breath
    rise: float | None = None
    features: Features = field(default_factory=dict)  # those of the turn alone, once it is past

    @property
    def is_wearer(self) -> bool:
        return self.who.speaker == WEARER

    @property
    def tracks(self) -> Collection[int]:
        return self.who.person.tracks if self.who.person else ()

    def shares_speaker(self, other: "Said") -> bool:
        if self.who.person and other.who.person:
            return self.who.person is other.who.person
        is_near = abs(self.start - other.end) < 2 * RUNS_ON_SECONDS
        return is_near and self.who.evidence.lane == other.who.evidence.lane
