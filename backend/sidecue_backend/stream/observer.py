"""How something outside a session, such as its log, follows it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from sidecue_backend.session.turns import Reworded
from sidecue_bridge.protocol import (
    Action,
    Cue,
    Hello,
    Merge,
    ServerMessage,
    Settings,
    Status,
    Turn,
    Wearer,
)

Ending = Literal["finished", "abandoned", "revoked", "failed", "shutdown"]


@dataclass(frozen=True)
class Gap:
    """Time outside a pause that was not heard: no sound came, only zeros did, or too much did."""

    start: float
    end: float
    cause: Literal["lost", "zeros", "skipped"]


@dataclass(frozen=True)
class Ended:
    """The last thing that an observer is told. An abandoned session was never resumed."""

    how: Ending


Told = Turn | Cue | Merge | Settings | Status
Noted = Told | Action | Reworded | Gap | Ended


class Observer(Protocol):
    def note(self, time: float, event: Noted) -> None:
        """Called on the event loop, in order, so it must not block. `time` is capture time.

        Turns come with their words, whether or not those may be kept. An action comes only once it
        is accepted, and `time` is then the one that the action itself gave, if any.
        """


@dataclass(frozen=True)
class Opening:
    """A new session; a resumed one keeps its observer. Its controls never wait, in any thread."""

    session: str
    device: int
    hello: Hello
    post: Callable[[ServerMessage], None]  # tell the wearer
    configure: Callable[[Wearer], None]  # change their settings, as if they had
    revoke: Callable[[], None]  # end the session, because its token is no longer good
    stop_words: Callable[[], None] = lambda: None  # as if the wearer had stopped keeping them


ObserverFactory = Callable[[Opening], Observer]
