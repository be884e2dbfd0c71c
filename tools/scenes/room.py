"""Puts voices in a room, as the microphone on the wearer's glasses would hear them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyroomacoustics
import soundfile
import soxr
from scipy.signal import oaconvolve
from tools.scenes import DATA

from sidecue_models.hearing.audio_buffer import RATE, Samples

SPEECH_LEVEL = 0.04
TRAINING_NOISES, HELD_OUT_NOISES = ("office", "supermarket"), ("restaurant",)


@cache
def recorded(name: str) -> Samples:
    """A file under `../shared/data`, at our rate."""
    samples, rate = soundfile.read(DATA / name, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


@dataclass(frozen=True)
class Room:
    responses: dict[str, Samples]  # from each speaker to the microphone, with their level
    noise: str | None
    noise_db: float  # under the speech

    @classmethod
    def plain(
        cls, roles: list[str], rng: np.random.Generator, noise: str | None, noise_db: float
    ) -> "Room":
        """As in the shared scenes: one short echo for all but the wearer, who is near and dry."""
        echo = rng.normal(size=RATE * 3 // 10) * np.exp(-np.linspace(0, 6.9, RATE * 3 // 10))
        echo *= 0.35 / np.linalg.norm(echo)
        echo[0] = 1
        near = np.float32([10 ** (rng.choice([0, 3, 6, 6, 6, 9]) / 20)])
        return cls(dict.fromkeys(roles, echo) | {"wearer": near}, noise, noise_db)

    @classmethod
    def simulated(
        cls, roles: list[str], rng: np.random.Generator, noise: str | None, noise_db: float
    ) -> "Room":
        """By the image source method, with each speaker at a distance of their own."""
        size = rng.uniform((4, 3.5, 2.4), (9, 7, 3.2))
        absorption, _ = pyroomacoustics.inverse_sabine(rng.uniform(0.22, 0.55), size)
        material = pyroomacoustics.Material(absorption)
        room = pyroomacoustics.ShoeBox(size, RATE, materials=material, max_order=14)
        microphone = np.append(size[:2] * rng.uniform(0.35, 0.65, 2), 1.2)
        room.add_microphone(microphone)
        worn = rng.random() < 0.85  # or a phone lies on the table
        distances = [
            (0.12 if worn else 0.5) if role == "wearer" else rng.uniform(0.6, 2.2) for role in roles
        ]
        for distance in distances:
            angle = rng.uniform(0, 2 * np.pi)
            place = microphone + distance * np.array([np.cos(angle), np.sin(angle), -0.05])
            room.add_source(np.clip(place, 0.2, size - 0.2))
        room.compute_rir()
        responses = {}
        for role, distance, response in zip(roles, distances, room.rir[0], strict=True):
            decibels = -8 * np.log10(distance / 1.2) + rng.normal(0, 2.5)
            direct = response[max(0, np.abs(response).argmax() - 20) :]
            responses[role] = direct * 10 ** (decibels / 20) / np.linalg.norm(direct)
        return cls(responses, noise, noise_db)

    @classmethod
    def any(cls, roles: list[str], rng: np.random.Generator, noises: tuple[str, ...]) -> "Room":
        kind = cls.plain if rng.random() < 0.5 else cls.simulated
        noise = str(rng.choice(noises)) if rng.random() < 0.6 else None
        return kind(roles, rng, noise, rng.uniform(8, 25))

    def mix(self, tracks: dict[str, Samples], rng: np.random.Generator) -> Samples:
        sound = 0.25 * sum(
            oaconvolve(track, self.responses[role].astype(np.float32))[: len(track)]
            for role, track in tracks.items()
        )
        sound = sound + rng.normal(0, 0.002, len(sound))
        if self.noise:
            noise = recorded(f"noise/{self.noise}.opus")
            noise = np.resize(np.roll(noise, rng.integers(len(noise))), len(sound))
            sound += noise * SPEECH_LEVEL / noise.std() / 10 ** (self.noise_db / 20)
        return np.clip(sound, -1, 1).astype(np.float32)
