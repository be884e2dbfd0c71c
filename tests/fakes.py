"""Stand-ins for the models. A person's voice is a tone, and what they say is in a script."""

from io import BytesIO

import numpy as np
import torch
from PIL import Image

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.segmentation import STEP_SAMPLES
from sidecue_models.hearing.voices import Voice
from sidecue_models.hearing.words import Word
from sidecue_models.referent.backbone import Reading
from sidecue_models.referent.model import Referent
from sidecue_models.stages import Stages

PITCHES = (400, 1000, 2400)
QUESTION, REMARK, ANSWER = range(3)
SCRIPT = ("What do you think?", "It may rain later today.", "Do you mean me?")


def tone(person, seconds, rate=RATE):
    times = np.arange(round(seconds * rate)) / rate
    return (0.2 * np.sin(2 * np.pi * PITCHES[person] * times)).astype(np.float32)


def talk(*parts, rate=RATE):
    """Each part is seconds of silence, or (person, seconds)."""
    pieces = [tone(*p, rate) if isinstance(p, tuple) else np.zeros(int(p * rate)) for p in parts]
    return np.concatenate(pieces).astype(np.float32)


def pcm(samples):
    return (samples * 32767).astype("<i2").tobytes()


def jpeg(size=(64, 48)):
    Image.new("RGB", size, "grey").save(buffer := BytesIO(), "JPEG")
    return buffer.getvalue()


def strengths(samples):
    waves = np.exp(2j * np.pi * np.outer(np.arange(samples.shape[-1]) / RATE, PITCHES))
    return np.abs(samples @ waves) / samples.shape[-1]


class Segmenter:
    def activity(self, window):
        frames = window[360 : 360 + 293 * STEP_SAMPLES].reshape(293, -1)
        active = (strengths(frames) > 0.04).astype(np.float32)
        # Like the real model, it keeps no order among its speakers.
        return np.roll(active, int(np.abs(window).sum()) % 3, axis=1)


class Voices:
    match = 0.91

    def voice(self, samples):
        if len(samples) < RATE // 4:
            return None
        return Voice(np.eye(3)[strengths(samples).argmax()], len(samples) / RATE, -20.0)


class Recogniser:
    def words(self, samples, timed, names=None):
        """The speaker's line, again and again at 0.4 s a word while the tone lasts. A tone
        that has ended gives the whole line at least."""
        line = SCRIPT[strengths(samples).argmax()].split()
        start, end = np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]] / RATE
        times = start + 0.4 * np.arange(max(1 if timed else len(line), int((end - start) / 0.4)))
        return [Word(line[i % len(line)], time, time + 0.4) for i, time in enumerate(times)]


class Backbone:
    KEEPS_CACHE = False

    def encode(self, frame):
        return torch.zeros(1, 1, 1)

    def ids(self, text):
        return (0,)

    def answers(self, hidden):
        return hidden

    def read(self, lines, branches=(), cache=None):
        """A line with "you" is for the wearer, and any other for the group. The rest is a guess."""
        logits = torch.zeros(len(lines), 11)
        for row, line in zip(logits, lines, strict=True):
            row[0 if "you" in line.text else -1] = 5
        return Reading(logits, tuple(torch.zeros(1, 11) for _ in branches))


class Detectors:
    def faces(self, picture):
        return []

    def close(self):
        pass


def fake_stages(**others):
    parts = {
        "segmenter": Segmenter(),
        "voices": Voices(),
        "recogniser": Recogniser(),
        "referent": Referent(Backbone()),
        "detectors": Detectors(),
    }
    return Stages(**parts | others)
