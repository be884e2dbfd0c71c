"""Any audio or video file, as timed sound and upright pictures."""

import heapq
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from PIL import Image, ImageOps

from sidecue_bridge.downmix import Downmix
from sidecue_bridge.protocol import AudioFormat

AUDIO = AudioFormat(encoding="pcm_s16le", rate=16_000, channels=1)
CHUNK_SAMPLES = 320
LONGEST_SIDE = 1280
MOST_BAD_PACKETS = 20  # in a row: about half a second

Packet = TypeVar("Packet")
Frame = TypeVar("Frame")


class RecordingError(Exception):
    """The file is missing, is not a recording, or has no sound."""


@dataclass(frozen=True)
class Sound:
    time: float
    pcm: bytes

    @property
    def complete_at(self) -> float:
        return self.time + len(self.pcm) / 2 / AUDIO.rate


@dataclass(frozen=True)
class Picture:
    time: float
    image: Image.Image

    @property
    def complete_at(self) -> float:
        return self.time

    def jpeg(self) -> bytes:
        self.image.save(buffer := BytesIO(), "JPEG", quality=85)
        return buffer.getvalue()


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as container:
            self.has_sound = bool(container.streams.audio)
            self.has_pictures = _camera_stream(container) is not None
            self._origin = (container.start_time or 0) / av.time_base

    def require_sound(self) -> None:
        if not self.has_sound or next(self.sound(), None) is None:
            raise RecordingError(f"{self.path} has no sound, and Sidecue works by listening.")

    def media(self, fps: float | None) -> Iterator[Sound | Picture]:
        """Sound and pictures in the order that a live device would have them. None: sound only."""
        pictures = self.pictures(fps) if fps else ()
        return heapq.merge(self.sound(), pictures, key=lambda item: item.complete_at)

    def sound(self) -> Iterator[Sound]:
        time = 0.0
        with self._opened() as container:
            tracks = container.streams.audio
            stream = next((s for s in tracks if s.disposition & Disposition.default), tracks[0])
            for chunk, pcm in _resampled(_decoded(container.demux(stream), stream.decode)):
                if chunk.time is not None:
                    time = max(time, chunk.time - self._origin)
                yield (sound := Sound(time, pcm))
                time = sound.complete_at

    def pictures(self, fps: float) -> Iterator[Picture]:
        """The first picture in each 1/fps of a second."""
        last_slot, matrix = -1, None
        with self._opened() as container:
            if (stream := _camera_stream(container)) is None:
                return
            for frame in _decoded(container.demux(stream), stream.decode):
                time = max(0.0, (frame.time or 0) - self._origin)
                if (slot := int(time * fps + 0.01)) > last_slot:
                    last_slot = slot
                    image = Image.fromarray(frame.to_ndarray(format="rgb24"))
                    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                    matrix = matrix or _display_matrix(frame)
                    yield Picture(time, _upright(image, *matrix))

    @contextmanager
    def _opened(self) -> Iterator[InputContainer]:
        try:
            # An absolute path, or FFmpeg reads a name such as "12:30.mp4" as an address.
            with av.open(
                str(self.path.absolute()),
                options={"protocol_whitelist": "file"},
                metadata_errors="replace",
            ) as container:
                yield container
        except FileNotFoundError:
            raise RecordingError(f"There is no file at {self.path}.") from None
        except av.FFmpegError as error:
            message = f"Cannot read {self.path} as sound or video: {error.strerror}."
            raise RecordingError(message) from error


def _decoded(packets: Iterable[Packet], decode: Callable[[Packet], list[Frame]]) -> Iterator[Frame]:
    """As a player does, pass over padding, the seam of two joined files, or a last cut packet."""
    bad = 0
    for packet in packets:
        try:
            yield from decode(packet)
            bad = 0
        except av.InvalidDataError:
            if (bad := bad + 1) > MOST_BAD_PACKETS:
                raise


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[av.AudioFrame, bytes]]:
    """Each chunk, and its samples as one channel. The format may change part of the way through."""
    for (_, count, *_), alike in groupby(
        frames, lambda f: (f.sample_rate, f.layout.nb_channels, f.layout.name, f.format.name)
    ):
        channels = min(2, count)
        downmix, layout = Downmix(channels), ("mono", "stereo")[channels - 1]
        resampler = av.AudioResampler("s16", layout, AUDIO.rate, frame_size=CHUNK_SAMPLES)
        for frame in chain(alike, [None]):
            for chunk in resampler.resample(frame):
                mixed = downmix.mix(chunk.to_ndarray().astype(np.int16).reshape(-1, channels))
                yield chunk, mixed.round().clip(max=2**15 - 1).astype("<i2").tobytes()


def _display_matrix(frame: av.VideoFrame) -> tuple[int, ...]:
    """(a, b, c, d): a pixel at (x, y) is shown at (ax + cy, bx + dy)."""
    data = frame.side_data.get("DISPLAYMATRIX")
    return struct.unpack_from("2i4x2i", bytes(data)) if data else (1, 0, 0, 1)


def _upright(image: Image.Image, a: int, b: int, c: int, d: int) -> Image.Image:
    """The frame's `rotation` alone would stand a mirrored video on its head."""
    if abs(b) > abs(a):
        image, a, d = image.transpose(Image.Transpose.TRANSPOSE), c, b
    image = ImageOps.mirror(image) if a < 0 else image
    return ImageOps.flip(image) if d < 0 else image


def _camera_stream(container: InputContainer) -> av.VideoStream | None:
    """Cover art is a video stream too."""
    streams = container.streams.video
    return next((s for s in streams if not s.disposition & Disposition.attached_pic), None)
