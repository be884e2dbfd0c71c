"""The text messages that a client sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from sidecue_accessibility.layout import Display
from sidecue_accessibility.settings import Frozen, Name, Wearer
from sidecue_bridge.protocol.base import LIMITS, Pace, ProtocolError, Seconds, describe

CueId = Annotated[str, Field(min_length=1, max_length=32)]
# A label, or the `person` that a message gave. That still means them after a merge.
Whom = Annotated[str, Field(pattern=r"^(Player[1-9][0-9]{0,5}|p[0-9]{1,6}-[0-9]{1,9})$")]
FEWEST_WORDS = 6  # a shorter sentence could be said by chance


def _long_enough(sentence: str) -> str:
    if sum(any(map(str.isalpha, word)) for word in sentence.split()) < FEWEST_WORDS:
        raise ValueError(f"it needs {FEWEST_WORDS} words or more")
    return sentence


Sentence = Annotated[str, Field(max_length=200), AfterValidator(_long_enough)]


class AudioFormat(Frozen):
    encoding: Literal["pcm_s16le"]
    rate: int = Field(ge=8_000, le=192_000)
    channels: int = Field(ge=1, le=8)


class Camera(Frozen):
    fov_degrees: float = Field(default=80, gt=0, le=360)
    mirrored: bool = False


class Hello(Frozen):
    """The first message on every socket."""

    type: Literal["hello"] = "hello"
    token: str = Field(repr=False)
    audio: AudioFormat
    wearer: Wearer = Wearer()
    subscribe: list[str] = Field(default=[])
    pace: Pace = "live"
    camera: Camera = Camera()
    display: Display | None = None
    resume: str | None = Field(default=None, repr=False)
    last_seq: int | None = Field(default=None, ge=0)
    voice_print: str | None = Field(default=None, repr=False)


class Enrol(Frozen):
    """The speech in this span is the wearer's. With a sentence, only a reading of that is."""

    type: Literal["enrol"] = "enrol"
    start: Seconds
    end: Seconds
    sentence: Sentence | None = None


class ForgetVoice(Frozen):
    """The session drops all that it knows of the wearer's voice."""

    type: Literal["forget_voice"] = "forget_voice"


class TeachName(Frozen):
    """One of the wearer's names is said, alone, in this span."""

    type: Literal["teach_name"] = "teach_name"
    name: Name
    start: Seconds
    end: Seconds


class CorrectSpeaker(Frozen):
    """The wearer says that this turn was theirs, or was not."""

    type: Literal["correct_speaker"] = "correct_speaker"
    turn: CueId
    is_wearer: bool


class MergePlayers(Frozen):
    """These two are one person."""

    type: Literal["merge_players"] = "merge_players"
    player: Whom
    into: Whom


class IgnorePlayer(Frozen):
    """No cue or caption is to come from this voice, or they are to come again."""

    type: Literal["ignore_player"] = "ignore_player"
    player: Whom
    ignore: bool = True


class End(Frozen):
    """Finishes the session."""

    type: Literal["end"] = "end"


class Configure(Frozen):
    """Changes what is given, and leaves the rest."""

    type: Literal["configure"] = "configure"
    wearer: Wearer = Wearer()
    camera: Camera | None = None
    display: Display | None = None
    subscribe: list[str] | None = None


class Pause(Frozen):
    """The device has stopped capturing. There are no cues until it continues."""

    type: Literal["pause"] = "pause"
    time: Seconds | None = None


class Continue(Frozen):
    """Ends a pause."""

    type: Literal["continue"] = "continue"
    time: Seconds | None = None


class Shown(Frozen):
    """The cue has reached the wearer, by any channel."""

    type: Literal["shown"] = "shown"
    cue: CueId


class Dismiss(Frozen):
    """The wearer has cleared the cue."""

    type: Literal["dismiss"] = "dismiss"
    cue: CueId


class Verdict(Frozen):
    """The wearer marks a cue right or wrong."""

    type: Literal["verdict"] = "verdict"
    cue: CueId
    right: bool


class Bookmark(Frozen):
    """The wearer marks a moment to find again."""

    type: Literal["bookmark"] = "bookmark"
    time: Seconds | None = None
    missed: bool = False  # somebody spoke to them just before it, and no cue came


class NamePlayer(Frozen):
    """The wearer gives a player a name, or accepts a suggested one. Null takes it away."""

    type: Literal["name_player"] = "name_player"
    player: Whom
    name: Name | None


class AskRecap(Frozen):
    """The wearer asks "what did I miss?"."""

    type: Literal["ask_recap"] = "ask_recap"


class KeepWords(Frozen):
    """Whether the log keeps words from now on. Turning it on needs the others' consent."""

    type: Literal["keep_words"] = "keep_words"
    keep: bool
    consent: bool = False


Action = (
    Configure
    | Pause
    | Continue
    | Shown
    | Dismiss
    | Verdict
    | Bookmark
    | NamePlayer
    | AskRecap
    | KeepWords
)
# These wait their turn behind the sound that came before them.
Control = Enrol | ForgetVoice | TeachName | CorrectSpeaker | MergePlayers | IgnorePlayer
ClientMessage = Hello | Control | End | Action
FROM_CLIENT: TypeAdapter[ClientMessage] = TypeAdapter(
    Annotated[ClientMessage, Field(discriminator="type")]
)


def parse_client_message(text: str) -> ClientMessage:
    if len(text.encode(errors="replace")) > LIMITS.text_bytes:
        raise ProtocolError("too_large", f"A text message may be {LIMITS.text_bytes} bytes long.")
    try:
        return FROM_CLIENT.validate_json(text)
    except ValidationError as error:
        raise ProtocolError("bad_message", describe(error)) from None
