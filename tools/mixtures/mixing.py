"""Puts each planned window in a room of its own, with noise, a whole batch at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from tools.mixtures.casting import FRAMES, LEAD_FRAMES, Casting
from tools.mixtures.voices import bank, decoded
from torch import Tensor
from torch.fft import irfft, rfft
from torch.nn.functional import interpolate, max_pool1d
from torch.utils.data import DataLoader

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.segmentation import (
    FIRST_FRAME_SAMPLES,
    LANES,
    STEP_SAMPLES,
    WINDOW_FRAMES,
    WINDOW_SAMPLES,
)

SIZE, ECHO_SAMPLES = 98_304, 9_600  # a Fourier transform has room for a window and its echo
FIRST_SAMPLE = LEAD_FRAMES * STEP_SAMPLES + STEP_SAMPLES // 2 - FIRST_FRAME_SAMPLES
WINDOW = slice(FIRST_SAMPLE, FIRST_SAMPLE + WINDOW_SAMPLES)
LEVEL = 0.05  # of a voice's loud frames
BRIDGED_FRAMES, TALKERS = 9, 10  # a pause within a turn, and the crowd in the background


@dataclass(frozen=True)
class Batch:
    sound: Tensor  # (window, sample)
    speaking: Tensor  # (window, frame, speaker)


def kind_of(material: Mapping[str, np.ndarray], kind: str) -> list[np.ndarray]:
    return [material[name] for name in material if name.startswith(f"{kind} ")]


class Mixing:
    def __init__(self, material: Mapping[str, np.ndarray], device: torch.device) -> None:
        synthetic = kind_of(material, "synthetic")
        frames, readings = bank([*map(decoded, synthetic + kind_of(material, "reader"))])
        self._casting = Casting(readings, kind_of(material, "meeting"), len(synthetic))
        self._device, self._bank = device, torch.from_numpy(frames).to(device)
        noises = (each / each.std() for each in map(decoded, kind_of(material, "noise")))
        self._noise = torch.from_numpy(np.concatenate([*noises])).to(device)
        hertz = torch.fft.rfftfreq(SIZE, 1 / RATE, device=device)
        self._mels = (hertz / 700).log1p() / np.log1p(RATE / 2 / 700)

    def batches(self, size: int, workers: int) -> Iterator[Batch]:
        for places, gains in DataLoader(self._casting, size, num_workers=workers):
            with self._device:
                batch = self._mixed(places.to(self._device), gains.to(self._device))
            yield batch

    def _mixed(self, places: Tensor, gains: Tensor) -> Batch:
        count = len(gains)
        fading = interpolate(torch.randn(count, LANES, 12), FRAMES, mode="linear")
        gains = gains * _gain(fading * _between(0, 5, count, 1, 1))
        swell = interpolate(gains, scale_factor=STEP_SAMPLES, mode="linear")
        dry = rfft(self._bank[places].flatten(2) * swell, SIZE)
        microphone, distances = self._curve(5, count, 1), _between(0, 1, count, LANES, 1)
        levels = _gain(torch.randn(count, LANES, 1) * _between(0, 5, count, 1, 1))
        heard = dry * self._rooms(distances) * self._curve(1.5, count, LANES) * microphone
        voices = irfft(heard, SIZE)[..., WINDOW] * levels
        noise = irfft(self._background(count) * microphone[:, 0], SIZE)[:, WINDOW]
        # A session's first windows begin with digital silence.
        silent = _between(0, 4.5 * RATE, count, 1) * (torch.rand(count, 1) < 0.04)
        is_on = torch.arange(WINDOW_SAMPLES) >= silent
        speaking = _bridged(gains > 0)[..., LEAD_FRAMES : LEAD_FRAMES + WINDOW_FRAMES]
        speaking = speaking * is_on[:, None, FIRST_FRAME_SAMPLES::STEP_SAMPLES][..., :WINDOW_FRAMES]
        return Batch(LEVEL * (voices.sum(dim=1) + noise) * is_on, speaking.mT)

    def _rooms(self, distances: Tensor) -> Tensor:
        """The direct sound, a few early reflections, and a tail of noise that dies away.
        The nearest quarter of the speakers are far drier, as a wearer is."""
        count, seconds = len(distances), torch.arange(ECHO_SAMPLES) / RATE
        decay = torch.exp(-6.9 * seconds / _between(0.15, 0.7, count, 1, 1))
        tail = torch.randn(count, LANES, ECHO_SAMPLES) * decay
        density = (seconds / _between(0.001, 0.12, count, 1, 1)).clamp(0.01, 1)
        tail *= (torch.rand_like(tail) < density) / density.sqrt()
        decibels = _between(-14, 5, count, 1, 1) - 14 * (distances < 0.25) + 4 * distances
        tail *= _gain(decibels) / tail.norm(dim=2, keepdim=True)
        tail[..., 0] = 1
        return rfft(tail / tail.norm(dim=2, keepdim=True), SIZE)

    def _background(self, count: int) -> Tensor:
        """Each kind of noise has its range of levels in decibels, and its share of the windows."""
        kinds = (
            (self._recorded(count), -32, -8, 0.45),
            (self._crowd(count), -30, -11, 0.35),
            (rfft(torch.randn(count, SIZE)) * self._curve(12, count), -55, -18, 1),
            (self._rumble(count), -25, 0, 0.35),
            (self._clatter(count), -35, -10, 0.3),
        )
        return sum(
            noise
            * (SIZE / noise.abs().square().mean(dim=1, keepdim=True)).sqrt()
            * _gain(_between(least, most, count, 1))
            * (torch.rand(count, 1) < share)
            for noise, least, most, share in kinds
        )

    def _recorded(self, count: int) -> Tensor:
        steps = (torch.arange(SIZE) * _between(0.7, 1.4, count, 1)).long()
        at = (torch.randint(len(self._noise), (count, 1)) + steps) % len(self._noise)
        return rfft(self._noise[at]) * self._curve(5, count)

    def _crowd(self, count: int) -> Tensor:
        """Far away, so that only its echo is heard."""
        firsts = torch.randint(len(self._bank) - FRAMES, (count, TALKERS, 1))
        talk = self._bank[firsts + torch.arange(FRAMES)].flatten(2)
        talk *= _gain(5 * torch.randn(count, TALKERS, 1)).half()
        echo = torch.randn(count, ECHO_SAMPLES) * torch.linspace(0, -5, ECHO_SAMPLES).exp()
        return rfft(talk.sum(dim=1).float(), SIZE) * rfft(echo, SIZE)

    def _rumble(self, count: int) -> Tensor:
        lows = 1 / (1 + (self._mels / _between(0.02, 0.08, count, 1)) ** 4)
        return rfft(torch.randn(count, SIZE)) * lows

    def _clatter(self, count: int) -> Tensor:
        slow = interpolate(torch.randn(count, 1, 30), SIZE, mode="linear")[:, 0]
        quick = torch.randn(count, SIZE // 256).repeat_interleave(256, 1)
        bursts = torch.randn(count, SIZE) * _gain(12 * slow + 4 * quick)
        return rfft(bursts) * self._curve(12, count)

    def _curve(self, decibels: float, *shape: int) -> Tensor:
        """Any smooth frequency response."""
        orders = torch.arange(1.0, 9)[:, None]
        waves = torch.cos(torch.pi * orders * self._mels) / orders
        return _gain(decibels * torch.randn(*shape, len(orders)) @ waves)


def _bridged(speaking: Tensor) -> Tensor:
    widened = max_pool1d(speaking.float(), BRIDGED_FRAMES, 1, BRIDGED_FRAMES // 2)
    return -max_pool1d(-widened, BRIDGED_FRAMES, 1, BRIDGED_FRAMES // 2)


def _between(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(*shape)


def _gain(decibels: Tensor) -> Tensor:
    return 10 ** (decibels / 20)
