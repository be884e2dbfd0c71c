"""What both directions share: limits, field types, and the error for a message that is refused."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from sidecue_accessibility.settings import Frozen

STREAM_PATH = "/v1/stream"
LATEST_TIME = 30 * 24 * 3600
# After a fatal error, the socket is closed with its code here.
CLOSE_CODES = {
    "bad_hello": 1008,
    "bad_token": 1008,
    "revoked": 1008,
    "no_session": 1008,
    "replaced": 1008,
    "bad_audio": 1008,
    "internal": 1011,
    "restarting": 1012,
    "busy": 1013,
}

Seconds = Annotated[float, Field(ge=0, le=LATEST_TIME)]
Pace = Literal["live", "batch"]


class ProtocolError(Exception):
    """A message that cannot be accepted, with the code that the client is sent."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Limits(Frozen):
    message_bytes: int = 16 * 2**20
    text_bytes: int = 16 * 2**10
    audio_message_seconds: float = 30
    frame_pixels: int = 50_000_000
    messages_per_second: int = 1000
    hello_seconds: float = 10
    resume_seconds: float = 120
    json_depth: int = 200  # pydantic's parser enforces this one
    sessions_per_wearer: int = 4
    actions_per_second: int = 10
    actions_at_once: int = 60
    ahead_bytes: int = 16 * 2**20
    unread_seconds: float = 60


LIMITS = Limits()


def describe(error: ValidationError) -> str:
    """The first fault, by field. It never repeats a value, which may be a token."""
    fault = error.errors()[0]
    if fault["type"].startswith("union_tag"):
        return 'The field "type" is missing or unknown.'
    if fault["type"] == "string_pattern_mismatch" and "Player" not in fault["msg"]:
        fault["msg"] = "A name is one line, with no control characters"
    return f"{'.'.join(map(str, fault['loc'])) or 'message'}: {fault['msg']}."
