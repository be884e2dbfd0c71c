"""What a conversation reports. Chances are keyed by label, such as "Player2", or "group"."""

from dataclasses import dataclass, field

from PIL import Image

from sidecue_models.people.roster import Merged
from sidecue_models.referent.frames import Mark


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


Event = Turn | Forecast | NameHeard | Merged | Seen
