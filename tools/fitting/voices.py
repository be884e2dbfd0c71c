"""Fits the voice space on real readers in simulated rooms, and measures it on others.

python -m tools.fitting.voices
"""

import pickle
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_expit
from tools.scenes import WORK
from tools.scenes.conversations import seeded
from tools.scenes.real_voices import readers
from tools.scenes.room import HELD_OUT_NOISES, TRAINING_NOISES, Room
from tools.scenes.table_talk import in_any_tone, through_one_microphone

from sidecue_models.files.cache import build_once
from sidecue_models.fitted import FOLDER
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.interfaces import SpeakerEmbedding
from sidecue_models.hearing.voices import Voice, VoiceEncoder
from sidecue_models.people.voice_space import (
    CosineSpace,
    FittedSpace,
    VoicePrint,
    VoiceSpace,
    log_odds,
    measurements,
    shortness,
)
from sidecue_models.settings import ModelSettings

Table = list[list[Voice]]  # each speaker's samples, in one room
Trial = tuple[VoicePrint, VoicePrint, bool]  # and whether they are one voice
SEATS, AXES, SHRINKAGE = 6, 48, 2.0
SPEEDS = (0.88, 0.94, 1.0, 1.07, 1.14)
LENGTHS = (0.45, 1.6, 0.7, 1.2, 2.4, 0.9, 1.6, 0.55, 1.4)  # all of a short reader's speech, once


def tables(encoder: SpeakerEmbedding, held_out: bool, speeds: tuple[float, ...]) -> list[Table]:
    found = []
    for number, speed in enumerate(speeds):
        rng = seeded(speed, held_out, number)
        # Readers of one corpus share a table, or its recording would tell them apart.
        people = sorted(rng.permutation(readers(held_out)), key=lambda reader: reader.has_much)
        for first in range(0, len(people) - 1, SEATS):
            cast = enumerate(people[first:][:SEATS])
            speech = {str(seat): replace(reader, speed=speed).speech() for seat, reader in cast}
            speech = through_one_microphone(speech, rng)
            room = Room.any([*speech], rng, HELD_OUT_NOISES if held_out else TRAINING_NOISES)
            found.append([_samples(encoder, room, *each, rng) for each in speech.items()])
    return found


def _samples(encoder: SpeakerEmbedding, room: Room, seat: str, speech: Samples, rng) -> list[Voice]:
    edges = (np.cumsum(rng.permutation(LENGTHS)) * RATE).astype(int)
    cuts = np.split(np.roll(speech, rng.integers(len(speech))), edges)[:-1]
    heard = (room.mix({seat: in_any_tone(cut, rng)}, rng) for cut in cuts if len(cut) > RATE / 3)
    return [voice for voice in map(encoder.voice, heard) if voice]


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
    return calibrated(FittedSpace(offset, vectors[:, -axes:], spread[-axes:], np.zeros(1)), rooms)


def calibrated(space: FittedSpace, rooms: list[Table]) -> FittedSpace:
    """Shrinkage overstates how much one voice varies, so that two people would pass for one. This
    fits the scale, the spread and the drift that make the log odds true."""
    pairs = [trial for each in trials(space, rooms[::4]) for trial in each]
    is_same = np.array([same for _, _, same in pairs])
    apart = np.array([(a.point - b.point) ** 2 for a, b, _ in pairs])
    briefness = np.array([[1 / a.seconds + 1 / b.seconds] for a, b, _ in pairs])

    def loss(logs: np.ndarray) -> float:
        scale, spread, drift = np.exp(logs)
        odds = log_odds(apart * scale**2, briefness + 2 * drift, spread * space.spread)
        return -log_expit(odds[is_same]).mean() - log_expit(-odds[~is_same]).mean()

    scale, spread, drift = np.exp(minimize(loss, [0, 0, -2]).x)
    return FittedSpace(
        space.offset, scale * space.projection, spread * space.spread, np.array([drift])
    )


def trials(space: VoiceSpace, rooms: list[Table]) -> tuple[list[Trial], list[Trial]]:
    """One sample against another, and against the rest of a speaker's."""
    pairs, profiles = [], []
    for table in rooms:
        prints = [(i, space.place(voice)) for i, speaker in enumerate(table) for voice in speaker]
        pairs += [(a, b, i == j) for (i, a), (j, b) in combinations(prints, 2)]
        for i, sample in prints:
            for j in range(len(table)):
                if rest := [other for k, other in prints if k == j and other is not sample]:
                    profiles.append((sample, VoicePrint.mean(rest), i == j))
    return pairs, profiles


def equal_error_rates(space: VoiceSpace, rooms: list[Table]) -> list[float]:
    return [
        _equal_error_rate([(space.log_odds(a, b), is_same) for a, b, is_same in each])
        for each in trials(space, rooms)
    ]


def _equal_error_rate(trials: list[tuple[float, bool]]) -> float:
    is_same = np.array([same for _, same in sorted(trials)])
    missed = np.cumsum(is_same) / is_same.sum()
    false = 1 - np.cumsum(~is_same) / (~is_same).sum()
    return round(float(np.maximum(missed, false).min()), 3)


def kept(name: str, encoder: SpeakerEmbedding, speeds: tuple[float, ...]) -> tuple[list, list]:
    def build(path: Path) -> None:
        path.write_bytes(
            pickle.dumps((tables(encoder, False, speeds), tables(encoder, True, (1, 1))))
        )

    return pickle.loads(build_once(WORK / f"voices-{name}.pickle", build).read_bytes())


def main() -> None:
    encoder = VoiceEncoder(ModelSettings())
    training, held_out = kept("default", encoder, SPEEDS)
    space = fit(training)
    space.save(FOLDER / "voices.safetensors")
    print("Equal error rates, sample to sample and sample to profile, on held-out readers")
    print("by cosine", *equal_error_rates(CosineSpace(encoder.match), held_out))
    print("fitted", *equal_error_rates(space, held_out))


if __name__ == "__main__":
    main()
