"""The host's end of the Bluetooth link. app.lua is the other end."""

import asyncio
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from time import monotonic

import lc3
from brilliant_ble import BrilliantDeviceType
from brilliant_msg import BrilliantMsg

from sidecue_bridge.protocol import AudioFormat, Camera, Display, Layout

APP = Path(__file__).parent / "app.lua"
AUDIO = AudioFormat(encoding="pcm_s16le", rate=16_000, channels=1)
CAMERA = Camera(fov_degrees=81)
DISPLAY = Display(width=256, height=256, shape="round", font_sizes=[16, 24], character_width=1)

SCREEN, ALONE_SCREEN, CAPTURE = 0x20, 0x21, 0x22
SOUND, STILL_PART, STILL_END, STILL_START, PRESS = 0x05, 0x07, 0x08, 0x09, 0x0B
BACKLOG = 0x0C  # the next so many frames of sound are late, and end now
FRAME_MICROSECONDS, FRAME_BYTES = 10_000, 40  # LC3 at 32 kbit/s
STILL_BYTES = 2**19  # a quarter of this is a large JPEG of 640 by 480


class GlassesError(ConnectionError):
    """The glasses were not found, or the link to them broke."""


class Press(IntEnum):
    SINGLE = 1
    DOUBLE = 2
    LONG = 3


@dataclass(frozen=True)
class Sound:
    pcm: bytes
    age: float = 0.0  # seconds since its end, if it has waited in the glasses


@dataclass(frozen=True)
class Still:
    jpeg: bytes
    age: float  # seconds since the exposure


Event = Sound | Still | Press


class Packets:
    """Turns what the glasses send into events."""

    def __init__(self) -> None:
        self._decoder = lc3.Decoder(FRAME_MICROSECONDS, AUDIO.rate)
        self._still: bytearray | None = None
        self._exposed_at = 0.0
        self._late_frames, self._backlog_at = 0, 0.0

    def read(self, packet: bytes, now: float) -> Event | None:
        code, body = packet[0], packet[1:]
        if code == SOUND:
            starts = range(0, len(body) - FRAME_BYTES + 1, FRAME_BYTES)
            frames = (self._decoder.decode(body[at : at + FRAME_BYTES], 16) for at in starts)
            return Sound(b"".join(frames), self._age(len(starts), now))
        if code == PRESS:
            return Press(body[0])
        if code == BACKLOG:
            self._late_frames, self._backlog_at = int.from_bytes(body), now
        elif code == STILL_START:
            self._still, self._exposed_at = bytearray(), now
        elif code == STILL_PART and self._still is not None:
            self._still += body
            if len(self._still) > STILL_BYTES:
                self._still = None
        elif code == STILL_END and self._still:
            still, self._still = Still(bytes(self._still), now - self._exposed_at), None
            return still
        return None

    def _age(self, frames: int, now: float) -> float:
        if self._late_frames <= 0:
            return 0.0
        self._late_frames -= frames
        return now - self._backlog_at + max(0, self._late_frames) * FRAME_MICROSECONDS / 1e6


class Glasses:
    """One Halo: the one with this name, or the first that is found and no other after it."""

    def __init__(self, name: str | None, on_event: Callable[[Event], object]) -> None:
        self.name, self._on_event = name, on_event
        self._packets = Packets()
        self._host = BrilliantMsg()
        codes = [SOUND, BACKLOG, STILL_START, STILL_PART, STILL_END, PRESS]
        self._host.register_data_response_handler(self, codes, self._receive)

    async def connect(self, alone: Layout) -> None:
        """Start our app. It shows `alone` when `tell` has not been called for 2.5 s."""
        with _link(f"Cannot connect to {self.name or 'a Halo'}"):
            await self._host.disconnect()
            name = await self._host.connect(name=self.name)
        if self._host.type != BrilliantDeviceType.HALO:
            await self.close()
            raise GlassesError(f"{name} is not a Halo. Choose the glasses with --device.")
        self.name, self._packets = name, Packets()
        with _link(f"Cannot start Sidecue on {name}"):
            await self._host.upload_stdlua_libs(["data"])
            await self._host.upload_frame_app(str(APP), "sidecue.lua")
            await self._host.start_frame_app("sidecue")
            await self._host.send_message(ALONE_SCREEN, _packed(alone))

    async def tell(self, screen: Layout | None, listen: bool, still_seconds: int) -> None:
        """All that the glasses are to show and capture. With 0 seconds the camera is off."""
        with _link(f"The link to {self.name} broke"):
            await self._host.send_message(SCREEN, _packed(screen))
            await self._host.send_message(CAPTURE, bytes([listen, still_seconds]))

    async def close(self) -> None:
        """Leave the glasses dark and deaf, and back in their own app."""
        with suppress(Exception):
            if self._host.type == BrilliantDeviceType.HALO:
                await self._host.send_message(ALONE_SCREEN, b"")
                await self.tell(None, False, 0)
                await asyncio.sleep(0.2)  # a message is acknowledged before it is obeyed
            await self._host.stop_frame_app()
        with suppress(Exception):
            await self._host.disconnect()

    def _receive(self, packet: memoryview) -> None:
        if event := self._packets.read(bytes(packet), monotonic()):
            self._on_event(event)


@contextmanager
def _link(failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the SDK raises the bare class
        raise GlassesError(f"{failure}: {str(error).rstrip('.')}.") from error


def _packed(screen: Layout | None) -> bytes:
    if screen is None:
        return b""
    packed = b""
    for line in screen.lines:
        text = line.text.encode("ascii", "replace")
        colour = bytes.fromhex(line.colour.removeprefix("#"))
        packed += struct.pack("3B3sB", line.x, line.y, screen.font_size, colour, len(text)) + text
    return packed
