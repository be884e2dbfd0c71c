"""A client's PCM messages as one 16 kHz channel, wherever the messages were cut."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from sidecue_backend.session.sound_check import SoundCheck
from sidecue_bridge.downmix import Downmix
from sidecue_bridge.protocol import LIMITS, AudioFormat, ProtocolError
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.listener import GAP_SECONDS

FILE_HEADERS = (b"RIFF", b"\x1a\x45\xdf\xa3", b"OggS", b"fLaC", b"ID3")


@dataclass(frozen=True)
class Audio:
    time: float
    samples: Samples

    @property
    def end(self) -> float:
        return self.time + len(self.samples) / RATE

    def after(self, time: float) -> "Audio":
        count = max(0, round((time - self.time) * RATE))
        return Audio(self.time + count / RATE, self.samples[count:])

    def pieces(self, seconds: float) -> Iterator["Audio"]:
        size = round(seconds * RATE)
        for at in range(0, len(self.samples), size):
            yield Audio(self.time + at / RATE, self.samples[at : at + size])


class PcmDecoder:
    def __init__(self, audio: AudioFormat) -> None:
        self._format = audio
        self.until: float | None = None  # where the last message ended
        self.check, self._downmix = SoundCheck(audio.rate), Downmix(audio.channels)
        self._restart(0.0)

    def _restart(self, time: float) -> None:
        self._next_out = time
        self._rest = b""
        self._resampler = soxr.ResampleStream(self._format.rate, RATE, 1)

    def decode(self, time: float, payload: bytes) -> Audio:
        if self.until is None and (payload.startswith(FILE_HEADERS) or payload[4:8] == b"ftyp"):
            raise ProtocolError(
                "bad_audio", "Audio must be raw 16-bit little-endian PCM, not a file's bytes."
            )
        width, rate = 2 * self._format.channels, self._format.rate
        if len(payload) / width / rate > LIMITS.audio_message_seconds:
            raise ProtocolError(
                "too_large", f"An audio message may hold {LIMITS.audio_message_seconds:g} seconds."
            )
        if self.until is None or abs(time - self.until) > GAP_SECONDS:
            self._restart(time)
            self.until = time
        data = self._rest + payload
        whole = len(data) // width * width
        self._rest = data[whole:]
        frames = np.frombuffer(data[:whole], "<i2").reshape(-1, self._format.channels)
        self.check.note(frames)
        samples = self._downmix.mix(frames) / np.float32(32768)
        audio = Audio(self._next_out, self._resampler.resample_chunk(samples))
        self.until += len(samples) / rate
        self._next_out = audio.end
        return audio
