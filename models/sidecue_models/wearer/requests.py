"""What the wearer may ask of a conversation. Each but the last is answered with an `Outcome`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """The wearer reads this sentence within the span."""

    start: float
    end: float
    sentence: str


@dataclass(frozen=True)
class Teaching:
    """Somebody says this name of the wearer's, alone, within the span."""

    start: float
    end: float
    name: str


@dataclass(frozen=True)
class Correction:
    """The turn with this span was the wearer's, or was not."""

    start: float
    end: float
    is_wearer: bool


@dataclass(frozen=True)
class Joining:
    """These two players are one person. None is somebody who is no longer known."""

    source: int | None
    into: int | None


@dataclass(frozen=True)
class Ignoring:
    player: int | None
    is_ignored: bool


@dataclass(frozen=True)
class Forgetting:
    """All that is known of the wearer's voice is to go."""


Timed = Reading | Teaching | Correction
Request = Timed | Joining | Ignoring | Forgetting
