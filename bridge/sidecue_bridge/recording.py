"""Any audio or video file, as timed sound and upright pictures."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from PIL import Image

from sidecue_bridge.protocol import AudioFormat

AUDIO = AudioFormat(encoding="pcm_s16le", rate=16_000, channels=1)
CHUNK_SAMPLES = 320
LONGEST_SIDE = 1280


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
        resampler = av.AudioResampler("s16", "mono", AUDIO.rate, frame_size=CHUNK_SAMPLES)
        time = 0.0
        with self._opened() as container:
            for frame in chain(container.decode(audio=0), [None]):
                for chunk in resampler.resample(frame):
                    if chunk.time is not None:
                        time = max(time, chunk.time - self._origin)
                    yield (sound := Sound(time, chunk.to_ndarray().tobytes()))
                    time = sound.complete_at

    def pictures(self, fps: float) -> Iterator[Picture]:
        """The first picture in each 1/fps of a second."""
        last_slot = -1
        with self._opened() as container:
            stream = _camera_stream(container)
            for frame in container.decode(stream) if stream else ():
                time = max(0.0, (frame.time or 0) - self._origin)
                if (slot := int(time * fps + 0.01)) > last_slot:
                    last_slot = slot
                    image = Image.fromarray(frame.to_ndarray(format="rgb24"))
                    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                    yield Picture(time, image.rotate(frame.rotation, expand=True))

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


def _camera_stream(container: InputContainer) -> av.VideoStream | None:
    """Cover art is a video stream too."""
    streams = container.streams.video
    return next((s for s in streams if not s.disposition & Disposition.attached_pic), None)
