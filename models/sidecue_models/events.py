"""What a conversation reports. Chances are keyed by label, such as "Player2", or "group"."""

from dataclasses import dataclass, field
from typing import Literal

from PIL import Image

from sidecue_models.referent.frames import Mark
from sidecue_models.wearer.requests import Request

Moment = Literal["under way", "ended", "unanswered"]
VoiceState = Literal["unknown", "guessed", "enrolled", "saved"]
Result = Literal[
    "done",
    "known",
    "no_speech",
    "other_words",
    "unclear",
    "too_old",
    "no_player",
    "seen_together",
    "interrupted",
    "other_voice",
]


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

    asked: str  # a digest of the adapter, of every line that it had read, and of who was listening
    prompt: str
    to: dict[str, float]
    about: dict[str, float]
    name: NameHeard | None
    vlm: dict[str, float]  # `to`, by the vision-language model alone
    # Its log odds of "waits" and "nobody", if its adapter has learnt them.
    traits: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Speaking:
    """Who probably has the floor now. It is a guess, and nothing is learnt from it."""

    start: float
    heard_at: float
    speaker: int | None
    chance: float
    place: float | None
    words: str = ""  # so far, if they have been read
    is_ignored: bool = False


@dataclass(frozen=True)
class Lull:
    """Nobody is speaking any more."""

    heard_at: float


@dataclass(frozen=True)
class Known:
    """What is known of the wearer's voice, and whom they ignore, whenever either changes."""

    voice: VoiceState = "unknown"
    voice_print: str | None = field(default=None, repr=False)
    ignored: tuple[int, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """How a request of the wearer's has ended."""

    request: Request
    result: Result
    saying: str = ""  # for a name that was taught or is in doubt, what the recogniser wrote


Event = (
    Turn
    | UnderWay
    | SecondLook
    | Forecast
    | NameHeard
    | Merged
    | Seen
    | Speaking
    | Lull
    | Known
    | Outcome
)
