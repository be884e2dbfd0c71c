"""The messages that the server sends."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from sidecue_accessibility.layout import Layout
from sidecue_accessibility.settings import Channel, Direction, Frozen, WearerSettings
from sidecue_accessibility.theme import Theme
from sidecue_bridge.protocol.base import Limits, ProtocolError, describe


class _Choices(Frozen):
    wearer: WearerSettings = WearerSettings()
    theme: Theme = Theme.of(WearerSettings())
    players: dict[str, str] = Field(default={})
    paused: bool = False
    keep_words: bool = False
    voice: str = "unknown"  # or guessed, enrolled or saved
    voice_print: str | None = Field(default=None, repr=False)
    ignored: list[str] = Field(default=[])
    unpronounceable: list[str] = Field(default=[])


class _ReadyHead(Frozen):
    type: Literal["ready"] = "ready"
    session: str
    resume: str = Field(repr=False)
    limits: Limits
    heard_until: float = 0


class Ready(_Choices, _ReadyHead):
    """The answer to a hello, with all that the wearer has chosen so far."""


class _SettingsHead(Frozen):
    type: Literal["settings"] = "settings"


class Settings(_Choices, _SettingsHead):
    """All that the wearer has chosen, whenever any of it changes."""


class Status(Frozen):
    """Twice a second: listening, paused, behind or no_audio."""

    type: Literal["status"] = "status"
    state: str
    lag: float
    heard_until: float


class Turn(Frozen):
    """One clause of speech, with the chances of whom it is to and whom it is about."""

    type: Literal["turn"] = "turn"
    id: str
    start: float
    end: float
    speaker: str | None
    text: str
    to: dict[str, float]
    about: dict[str, float] = Field(default={})
    for_wearer: float | None = None
    person: str | None = None


class Cue(Frozen):
    """What the wearer is to be shown, in place of any earlier cue."""

    type: Literal["cue"] = "cue"
    id: str
    turn: str
    kind: str
    speaker: str | None
    text: str
    direction: Direction | None
    confidence: float
    start: float
    end: float
    expires_at: float
    reasons: list[str] = Field(default=[])
    channels: list[Channel] = Field(default=["text"])
    seconds: float = WearerSettings().cue_seconds
    layout: Layout | None = None
    words: str | None = None
    person: str | None = None


class Speaking(Frozen):
    """Who is speaking now, whenever that changes. A null `text` means that nobody is to show."""

    type: Literal["speaking"] = "speaking"
    time: float
    speaker: str | None = None
    text: str | None = None
    direction: Direction | None = None
    confidence: float = 0
    layout: Layout | None = None
    person: str | None = None


class Caption(Frozen):
    """Somebody's newest words, in place of any earlier caption."""

    type: Literal["caption"] = "caption"
    start: float
    end: float
    speaker: str | None
    name: str
    text: str
    final: bool
    direction: Direction | None = None
    seconds: float
    layout: Layout | None = None
    person: str | None = None


class Outcome(Frozen):
    """How a request about voices or names has ended, with a text to show."""

    type: Literal["outcome"] = "outcome"
    request: str
    ok: bool
    code: str
    text: str


class Forecast(Frozen):
    """The chances of who speaks after a turn."""

    type: Literal["forecast"] = "forecast"
    turn: str
    next: dict[str, float]


class Suggestion(Frozen):
    """A name that was heard, and the player it probably belongs to."""

    type: Literal["suggestion"] = "suggestion"
    player: str
    name: str
    confidence: float
    text: str


class RecapLine(Frozen):
    speaker: str | None
    words: str
    age: float
    unanswered: bool
    text: str


class Recap(Frozen):
    """The last words said to the wearer. With none, `words` is null and `text` says so."""

    type: Literal["recap"] = "recap"
    text: str
    speaker: str | None = None
    words: str | None = None
    start: float | None = None
    end: float | None = None
    pages: list[Layout] = Field(default=[])
    lines: list[RecapLine] = Field(default=[])
    line_pages: list[Layout] = Field(default=[])


class Merge(Frozen):
    """Two labels were one person."""

    type: Literal["merge"] = "merge"
    source: str = Field(validation_alias="from", serialization_alias="from")
    into: str
    from_person: str | None = None
    into_person: str | None = None


class Person(Frozen):
    player: str
    box: tuple[float, float, float, float]
    keypoints: dict[str, tuple[float, float]]
    person: str | None = None


class People(Frozen):
    """Who is where in one frame."""

    type: Literal["people"] = "people"
    time: float
    people: list[Person]


class Prompt(Frozen):
    """What the referent model read for a turn. `png` is in base64."""

    type: Literal["prompt"] = "prompt"
    turn: str
    text: str
    png: str | None


class Logging(Frozen):
    """The session's log has stopped, or works again. Cues go on either way."""

    type: Literal["logging"] = "logging"
    working: bool
    message: str


class Error(Frozen):
    """Something was refused or has failed. After a fatal one the socket closes."""

    type: Literal["error"] = "error"
    code: str
    message: str
    fatal: bool = False


ServerMessage = (
    Ready
    | Settings
    | Status
    | Turn
    | Cue
    | Speaking
    | Caption
    | Outcome
    | Forecast
    | Suggestion
    | Recap
    | Merge
    | People
    | Prompt
    | Logging
    | Error
)
FROM_SERVER: TypeAdapter[ServerMessage] = TypeAdapter(
    Annotated[ServerMessage, Field(discriminator="type")]
)


def parse_server_message(text: str | bytes) -> ServerMessage | None:
    """None for a type that a later release added."""
    try:
        return FROM_SERVER.validate_json(text)
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            return None
        raise ProtocolError("bad_message", describe(error)) from None
