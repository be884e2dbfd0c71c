"""Fits the voice space on real readers in simulated rooms, and measures it on others.

python -m tools.fitting.voices
"""

import pickle
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.signal import oaconvolve
from tools.scenes import WORK
from tools.scenes.conversations import seeded
from tools.scenes.real_voices import readers
from tools.scenes.room import HELD_OUT_NOISES, TRAINING_NOISES, Room

from sidecue_models.files.cache import build_once
from sidecue_models.fitted import FOLDER
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.interfaces import SpeakerEmbedding
from sidecue_models.hearing.voices import Voice, VoiceEncoder
from sidecue_models.people.voice_space import (
    CosineSpace,
    FittedSpace,
    VoicePrint,
    VoiceSpace,
    measurements,
    shortness,
)
from sidecue_models.settings import ModelSettings

Table = list[list[Voice]]  # each speaker's samples, in one room
SEATS, AXES, SHRINKAGE, DRIFT = 6, 48, 0.3, 0.12
LENGTHS = (0.45, 1.6, 0.7, 1.2, 2.4, 0.9, 1.6, 0.55, 1.4)  # all of a short reader's speech, once


def tables(encoder: SpeakerEmbedding, held_out: bool, speeds: tuple[float, ...]) -> list[Table]:
    found = []
    for speed in speeds:
        rng = seeded(speed, held_out)
        # Readers of one corpus share a table, or its recording would tell them apart.
        people = sorted(rng.permutation(readers(held_out)), key=lambda reader: reader.has_much)
        for first in range(0, len(people) - 1, SEATS):
            cast = {str(i): replace(r, speed=speed) for i, r in enumerate(people[first:][:SEATS])}
            room = Room.any([*cast], rng, HELD_OUT_NOISES if held_out else TRAINING_NOISES)
            found.append([_samples(encoder, room, *each, rng) for each in cast.items()])
    return found


def _samples(encoder: SpeakerEmbedding, room: Room, seat: str, reader, rng) -> list[Voice]:
    speech = reader.speech()[: 13 * RATE]
    # Between one remark and the next, people turn their heads.
    turned = oaconvolve(speech, [1, rng.uniform(-0.3, 0.3)])[: len(speech)].astype(np.float32)
    sounds = [room.mix({seat: each}, rng) for each in (speech, turned)]
    edges = (np.cumsum([0, *LENGTHS]) * RATE).astype(int)
    cuts = (sounds[i % 3 == 0][edges[i] : edges[i + 1]] for i in range(len(LENGTHS)))
    return [voice for voice in map(encoder.voice, cuts) if voice]


def fit(rooms: list[Table], axes: int = AXES, shrinkage: float = SHRINKAGE) -> FittedSpace:
    voices = [voice for table in rooms for speaker in table for voice in speaker]
    design = np.array([(1, shortness(voice.seconds)) for voice in voices])
    offset = np.linalg.lstsq(design, np.array([*map(measurements, voices)]))[0]
    within, between = [], []
    for table in rooms:
        means = []
        for speaker in filter(None, table):
            seconds = np.array([voice.seconds for voice in speaker])
            points = np.array(
                [measurements(v) - offset[0] - offset[1] * shortness(v.seconds) for v in speaker]
            )
            means.append(np.average(points, 0, seconds))
            within += list((points - means[-1]) * np.sqrt(seconds)[:, None])
        between += list(means - np.mean(means, axis=0))
    within, between = np.cov(np.transpose(within)), np.cov(np.transpose(between))
    # The embedding's dimensions share a unit. Each of the others has its own.
    floor, size = np.diag(within).copy(), len(voices[0].embedding)
    floor[:size] = floor[:size].mean()
    spread, vectors = eigh(between, within + shrinkage * np.diag(floor))
    return FittedSpace(offset, vectors[:, -axes:], spread[-axes:], np.array([DRIFT]))


def equal_error_rates(space: VoiceSpace, rooms: list[Table]) -> tuple[float, float]:
    """Of one sample against another, and against the rest of a speaker's."""
    pairs, profiles = [], []
    for table in rooms:
        prints = [(i, space.place(voice)) for i, speaker in enumerate(table) for voice in speaker]
        pairs += [(space.log_odds(a, b), i == j) for (i, a), (j, b) in combinations(prints, 2)]
        for i, sample in prints:
            for j in range(len(table)):
                if rest := [other for k, other in prints if k == j and other is not sample]:
                    profiles.append((space.log_odds(sample, VoicePrint.mean(rest)), i == j))
    return _equal_error_rate(pairs), _equal_error_rate(profiles)


def _equal_error_rate(trials: list[tuple[float, bool]]) -> float:
    is_same = np.array([same for _, same in sorted(trials)])
    missed = np.cumsum(is_same) / is_same.sum()
    false = 1 - np.cumsum(~is_same) / (~is_same).sum()
    return round(float(np.maximum(missed, false).min()), 3)


def kept(name: str, encoder: SpeakerEmbedding, speeds: tuple[float, ...]) -> tuple[list, list]:
    def build(path: Path) -> None:
        path.write_bytes(
            pickle.dumps((tables(encoder, False, speeds), tables(encoder, True, (1,))))
        )

    return pickle.loads(build_once(WORK / f"voices-{name}.pickle", build).read_bytes())


def main() -> None:
    encoder = VoiceEncoder(ModelSettings())
    training, held_out = kept("default", encoder, (0.9, 1.0, 1.12))
    space = fit(training)
    space.save(FOLDER / "voices.safetensors")
    print("Equal error rates, sample to sample and sample to profile, on held-out readers")
    print("by cosine", *equal_error_rates(CosineSpace(encoder.match), held_out))
    print("fitted", *equal_error_rates(space, held_out))


if __name__ == "__main__":
    main()
