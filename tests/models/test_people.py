import numpy as np
import pytest
from PIL import Image

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.listener import Speech
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.people.facing import in_words, looks
from sidecue_models.people.lips import watch
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

PICTURE = Image.new("RGB", (32, 18))


def face(x, yaw=0.0, pitch=0.0, mouth=0.0):
    return Face((x - 0.05, 0.3, x + 0.05, 0.5), yaw, pitch, mouth, {})


def sighting(time, faces):
    return Sighting(time, faces, {track: seen.x for track, seen in faces.items()}, PICTURE)


def test_lips_that_move_with_the_sound_beat_still_and_idle_ones():
    rng, lookback = np.random.default_rng(0), SightingBuffer()
    loudness = rng.uniform(0, 1, 21)
    for i, loud in enumerate(loudness):
        mouths = 0.04 * loud, 0.001 * rng.random(), 0.01 * rng.random()
        lookback.add(sighting(i / 10, {n: face(0.5, mouth=m) for n, m in enumerate(mouths)}))
    samples = (np.repeat(loudness, RATE // 10) * rng.normal(size=21 * RATE // 10))[RATE // 50 :]
    lips = watch(lookback, Speech(Stretch(0, 2, 0, True, 0), None, samples)).lips
    assert lips[0] > 3 > 0 > lips[2] > lips[1]


@pytest.mark.parametrize(
    ("yaw", "pitch", "word"),
    [
        (3, 0, "Player0"),
        (-14, 0, "near Player0"),
        (0, -20, "down"),
        (45, 0, "Player2"),
        (25, 0, "Player3"),
        (-40, 0, "away"),
    ],
)
def test_head_direction_is_put_in_words(yaw, pitch, word):
    lookback = SightingBuffer()
    for time in (0.5, 1.5, 2.5):
        lookback.add(sighting(time, {1: face(0.2, yaw, pitch), 2: face(0.5), 3: face(0.8)}))
    lookback.add(sighting(3.1, {1: face(0.2, 90)}))  # after the turn, so it must not count
    players = {1: 1, 2: 2, 3: 3}
    found = looks(lookback, players, 0, 3)
    assert in_words(found[1]) == (word,) * 3
    assert 4 not in found
