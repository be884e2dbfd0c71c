"""Version 1 of the messages on /v1/stream. docs/protocol.md is the reference."""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

STREAM_PATH = "/v1/stream"
LATEST_TIME = 30 * 24 * 3600
HEADER = struct.Struct(">Bd")

Seconds = Annotated[float, Field(ge=0, le=LATEST_TIME)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
Pace = Literal["live", "batch"]
Direction = Literal["left", "ahead", "right"]


class ProtocolError(Exception):
    """A message that cannot be accepted, with the code that the client is sent."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, populate_by_name=True, serialize_by_alias=True, allow_inf_nan=False
    )


class Limits(Message):
    message_bytes: int = 8 * 2**20
    text_bytes: int = 16 * 2**10
    audio_message_seconds: float = 30
    frame_pixels: int = 50_000_000
    messages_per_second: int = 1000
    hello_seconds: float = 10
    resume_seconds: float = 120


LIMITS = Limits()


class AudioFormat(Message):
    encoding: Literal["pcm_s16le"]
    rate: int = Field(ge=8_000, le=192_000)
    channels: int = Field(ge=1, le=8)


class Wearer(Message):
    names: list[Name] = Field(default=[], max_length=16)


class Camera(Message):
    fov_degrees: float = Field(default=80, gt=0, le=360)
    mirrored: bool = False


class Hello(Message):
    type: Literal["hello"] = "hello"
    token: str = Field(repr=False)
    audio: AudioFormat
    wearer: Wearer = Wearer()
    subscribe: list[str] = []
    pace: Pace = "live"
    camera: Camera = Camera()
    resume: str | None = Field(default=None, repr=False)


class Enrol(Message):
    type: Literal["enrol"] = "enrol"
    start: Seconds
    end: Seconds


class End(Message):
    type: Literal["end"] = "end"


class Ready(Message):
    type: Literal["ready"] = "ready"
    session: str
    resume: str
    limits: Limits
    heard_until: float = 0


class Status(Message):
    type: Literal["status"] = "status"
    state: str
    lag: float
    heard_until: float


class Turn(Message):
    type: Literal["turn"] = "turn"
    id: str
    start: float
    end: float
    speaker: str | None
    text: str
    to: dict[str, float]


class Cue(Message):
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


class Merge(Message):
    type: Literal["merge"] = "merge"
    source: str = Field(validation_alias="from", serialization_alias="from")
    into: str


class Person(Message):
    player: str
    box: tuple[float, float, float, float]
    keypoints: dict[str, tuple[float, float]]


class People(Message):
    type: Literal["people"] = "people"
    time: float
    people: list[Person]


class Prompt(Message):
    type: Literal["prompt"] = "prompt"
    turn: str
    text: str
    png: str | None  # base64


class Error(Message):
    type: Literal["error"] = "error"
    code: str
    message: str
    fatal: bool = False


ClientMessage = Hello | Enrol | End
ServerMessage = Ready | Status | Turn | Cue | Merge | People | Prompt | Error
_FROM_CLIENT: TypeAdapter[ClientMessage] = TypeAdapter(
    Annotated[ClientMessage, Field(discriminator="type")]
)
_FROM_SERVER: TypeAdapter[ServerMessage] = TypeAdapter(
    Annotated[ServerMessage, Field(discriminator="type")]
)


def parse_client_message(text: str) -> ClientMessage:
    if len(text.encode(errors="replace")) > LIMITS.text_bytes:
        raise ProtocolError("too_large", f"A text message may be {LIMITS.text_bytes} bytes long.")
    try:
        return _FROM_CLIENT.validate_json(text)
    except ValidationError as error:
        raise ProtocolError("bad_message", describe(error)) from None


def parse_server_message(text: str | bytes) -> ServerMessage | None:
    """None for a type that a later release added."""
    try:
        return _FROM_SERVER.validate_json(text)
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            return None
        raise ProtocolError("bad_message", describe(error)) from None


def describe(error: ValidationError) -> str:
    """The first fault, by field. It never repeats the input, which may hold a token."""
    fault = error.errors()[0]
    if fault["type"].startswith("union_tag"):
        return 'The field "type" is missing or unknown.'
    return f"{'.'.join(map(str, fault['loc'])) or 'message'}: {fault['msg']}."


class Kind(IntEnum):
    AUDIO = 1
    JPEG = 2


@dataclass(frozen=True)
class Media:
    kind: Kind
    time: float  # of the first sample, or of the exposure
    payload: bytes

    def pack(self) -> bytes:
        return HEADER.pack(self.kind, self.time) + self.payload

    @classmethod
    def unpack(cls, data: bytes) -> "Media":
        if len(data) < HEADER.size or data[0] not in tuple(Kind):
            raise ProtocolError(
                "bad_media", "Media starts with its kind (1 audio, 2 JPEG) and an 8-byte time."
            )
        kind, time = HEADER.unpack_from(data)
        if not (math.isfinite(time) and 0 <= time <= LATEST_TIME):
            raise ProtocolError(
                "bad_media", "The time must be big-endian seconds since the session began."
            )
        return cls(Kind(kind), time, data[HEADER.size :])
