"""Hears a script that was never spoken, in a fiftieth of the time that the real models take.

The live listener cuts the turns. What its three models would tell it is read from the script, and
the voices are those that were measured in a recorded scene. Such scenes are fitted on, and show
what better hearing could gain.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from reenact import Turn
from tools.scenes.conversations import Scene, seeded
from tools.scenes.rewording import as_misheard
from tools.scenes.speech import LEVEL
from tools.scenes.takes import Take, recorded, speaker_of

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.listener import Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import (
    FIRST_FRAME_SAMPLES,
    LANES,
    STEP_SAMPLES,
    WINDOW_FRAMES,
    WINDOW_SAMPLES,
)
from sidecue_models.hearing.speech import Activity, Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.hearing.words import Word

LETTERS_PER_SECOND, SYLLABLE_SAMPLES = 17, RATE // 10


def murmur(role: str, text: str) -> Samples:
    """Noise that lasts as long as the words would, and swells as syllables do."""
    rng, syllables = seeded(role, text), round(2 + 10 * len(text) / LETTERS_PER_SECOND)
    swell = np.repeat(rng.uniform(0.5, 1.4, syllables), SYLLABLE_SAMPLES)
    return (LEVEL * swell * rng.normal(size=len(swell))).astype(np.float32)


class Dubbing:
    def __init__(self, scene: Scene) -> None:
        self._turns, self._rng = scene.turns, seeded(scene.title, "dubbing")
        self._sound = sum(scene.tracks.values()) / 4
        self._sound += self._rng.normal(0, 0.002, len(self._sound)).astype(np.float32)
        self._words = [(t.speaker, word) for t in scene.turns for word in self._timed(t)]
        self._voices = _borrowed_voices(sorted(scene.tracks.keys() - {"wearer"}), self._rng)
        self._listener = Listener(self, self, self, WearerNames(scene.names))

    def heard(self) -> list[Speech | Activity]:
        return [*self._listener.listen(0, self._sound)]

    def activity(self, window: Samples) -> np.ndarray:
        ago = WINDOW_SAMPLES - FIRST_FRAME_SAMPLES - STEP_SAMPLES * np.arange(WINDOW_FRAMES)
        times, lanes = self._listener.heard_until - ago / RATE, {}
        for turn in reversed(self._turns):
            if turn.start < times[-1] and times[0] < turn.end:
                speaks = (turn.start <= times) & (times < turn.end)
                lanes[turn.speaker] = lanes.get(turn.speaker, False) | speaks
        return np.float32([*lanes.values(), *np.zeros((LANES, WINDOW_FRAMES))][:LANES]).T

    def voice(self, samples: Samples) -> Voice | None:
        seconds = len(samples) / RATE
        if seconds < 0.25 or not (speaker := self._place(samples)[0]):
            return None
        alike = sorted(self._voices[speaker], key=lambda voice: abs(voice.seconds - seconds))[:4]
        return alike[self._rng.integers(len(alike))]

    def words(self, samples: Samples, timed: bool, names: object = None) -> list[Word]:
        speaker, start, end = self._place(samples)
        return [
            Word(word.text, max(0, word.start - start), word.end - start)
            for whose, word in self._words
            if whose == speaker and start < (word.start + word.end) / 2 < end
        ]

    def _place(self, samples: Samples) -> tuple[str | None, float, float]:
        """Whose these samples are, and when. No run of the noise comes twice."""
        first = max(0, round((self._listener.heard_until - 20) * RATE))
        recent = self._sound[first : first + 21 * RATE]
        at = ((recent[:-1] == samples[0]) & (recent[1:] == samples[1])).argmax()
        span = (first + at) / RATE, (first + at + len(samples)) / RATE
        return speaker_of([span], [*map(vars, self._turns)]), *span

    def _timed(self, turn: Turn) -> Iterator[Word]:
        texts = as_misheard(turn.text, self._rng).split()
        letters = np.array([0, *accumulate(len(text) + 1 for text in texts)])
        edges = (turn.start + (turn.end - turn.start) * letters / letters[-1]).tolist()
        return map(Word, texts, edges, edges[1:])


def _borrowed_voices(others: list[str], rng: np.random.Generator) -> dict[str, list[Voice]]:
    """From the first scene that has enough people, or else from the one with the most."""
    best: dict[str, list[Voice]] = {}
    for path in rng.permutation([p for p in recorded("everyday") if "+" not in p.stem])[:12]:
        take, found = Take(path, fps=0), defaultdict(list)
        for speech in (p for p in take.percepts() if isinstance(p, Speech) and p.voice):
            span = speech.stretch.start, speech.stretch.end
            if not speech.stretch.overlapped and (role := speaker_of([span], take.turns)):
                found[role].append(speech.voice)
        best = found if "wearer" in found and len(found) > len(best) else best
        if len(best) > len(others):
            break
    if len(best) < 2:
        raise SystemExit("Dubbed scenes borrow the voices of the set `everyday`. Record it first.")
    own = best.pop("wearer")
    cast = sorted(best.values(), key=len, reverse=True) * len(others)
    return dict(zip(others, cast, strict=False)) | {"wearer": own}
