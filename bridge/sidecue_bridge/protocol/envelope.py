"""The fields that a socket adds to the server's messages, whatever their type."""

from pydantic import Field, ValidationError

from sidecue_accessibility.settings import Frozen
from sidecue_bridge.protocol.base import ProtocolError, describe

NO_RESEND = 2**53 - 1  # as a `last_seq`, it is past every message


class Envelope(Frozen):
    seq: int | None = Field(default=None, description="The next hello's `last_seq`.")
    consumed_bytes: int | None = Field(
        default=None, description="At batch pace, how much of this socket's media has been taken."
    )

    def around(self, message: Frozen) -> str:
        """The message as JSON, with those of these fields that are set."""
        text, fields = message.model_dump_json(), self.model_dump_json(exclude_none=True)
        return text if fields == "{}" else f"{text[:-1]},{fields[1:]}"


def parse_envelope(text: str | bytes) -> Envelope:
    try:
        return Envelope.model_validate_json(text)
    except ValidationError as error:
        raise ProtocolError("bad_message", describe(error)) from None
