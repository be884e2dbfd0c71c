"""What a conversation reports. Chances are keyed by label, such as "Player2", or "group"."""

from dataclasses import dataclass, field
from typing import Literal

from PIL import Image

from sidecue_models.referent.frames import Mark

Moment = Literal["under way", "ended", "unanswered"]


@dataclass(frozen=True)
class Assessment:
    """The cue model's answer about a turn, at one moment."""

    for_wearer: float  # the chance that it is meant for the wearer,
    waits: float  # and that, if so, it waits for something from them
    moment: Moment = "ended"


@dataclass(frozen=True)
class Turn:
    start: float
    end: float
    heard_at: float  # how far the sound had run when the turn could be reported
    speaker: int | None
    text: str
    to: dict[str, float]
    names_wearer: bool
    faced_wearer: bool
    may_be_wearer: bool
    place: float | None  # the speaker's x in the wearer's view now
    prompt: str  # the words that the referent model read,
    frame: Image.Image | None  # and the frame that came before them
    about: dict[str, float] = field(default_factory=dict)  # whom its "he" or "she" means, if any
    assessment: Assessment | None = None  # None where no cue model is loaded
    is_ignored: bool = False  # the wearer wants no cues from this voice


@dataclass(frozen=True)
class UnderWay:
    """A turn as far as it has got. It will be reported again when it has ended."""

    turn: Turn


@dataclass(frozen=True)
class SecondLook:
    """The newest turn, assessed again because nobody has answered it."""

    turn: Turn


@dataclass(frozen=True)
class Merged:
    source: int
    into: int


@dataclass(frozen=True)
class Forecast:
    """Who will speak after the newest turn. It follows that turn, and never delays it."""

    heard_at: float
    next: dict[str, float]


@dataclass(frozen=True)
class NameHeard:
    """Whom a name in the newest turn probably belongs to. It is never one of the wearer's own."""

    name: str
    player: int
    chance: float


@dataclass(frozen=True)
class Seen:
    time: float
    marks: list[Mark]


@dataclass(frozen=True)
class Answer:
    """What the referent model made of a turn. Only a trace is told."""

    asked: str  # a digest of every line that it had read, and of who was listening
    prompt: str
    to: dict[str, float]
    about: dict[str, float]
    name: NameHeard | None
    vlm: dict[str, float]  # `to`, by the vision-language model alone


Event = Turn | UnderWay | SecondLook | Forecast | NameHeard | Merged | Seen
