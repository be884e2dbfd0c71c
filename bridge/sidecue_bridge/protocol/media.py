"""The binary messages: sound and pictures."""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum

from sidecue_bridge.protocol.base import LATEST_TIME, ProtocolError

HEADER = struct.Struct(">Bd")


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
