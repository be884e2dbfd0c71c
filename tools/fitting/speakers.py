"""Fits the speaker model, on the cases that it meets as it runs.

    python -m tools.fitting.speakers

The first round follows the truth, with some slips. Each later round follows the model so far and
adds what it met, so that it learns to recover from its own errors (DAgger).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import lightgbm
import numpy as np
from tools.fitting.boosting import boost
from tools.scenes.conversations import seeded
from tools.scenes.takes import Take, recorded, speaker_of

from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees, table
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speech import Speech
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.people.lips import Glimpse
from sidecue_models.people.person import Evidence, Person
from sidecue_models.people.players import WEARER
from sidecue_models.people.speaker_features import speaker_features
from sidecue_models.people.voice_space import FittedSpace

ROUNDS, TREES, SLIP = 3, 400, 1.3
LIVELINESS = (0, 0, 0.4, 0.8)  # the spread added to a voice, against 1 for a second of speech
SIGNS = {"voice": 1, "voice lead": 1, "lips": 1, "other lips": -1, "same lane": 1}
SIGNS |= {"decibels apart": -1, "dryness apart": -1}
Choice = tuple[list[Features], np.ndarray]  # the people, and which of them are right


class Learner(Identifier):
    """Keeps each choice that it is faced with. Without trees, it nearly always chooses right."""

    def __init__(self, model: SpeakerModel, take: Take, choices: list[Choice]) -> None:
        super().__init__(model)
        self._take, self._choices, self._rng = take, choices, seeded(take.path.stem, take.number)
        self._turns, self._speakers = take.turns, {}
        self._liveliness = self._rng.choice(LIVELINESS)

    def _chances(self, said: Evidence, people: Sequence[Person]) -> np.ndarray:
        cases = speaker_features(said, people, self._model.space)
        truth, roles = self._speaker(said), [*map(self._role, people)]
        right = np.array([role == truth for role in roles])
        may_be_wearer = bool(said.watched_seconds or people[0].voice)
        right[0] &= may_be_wearer
        # A whole voice goes to its face or the wearer, and to a second person if they have one.
        is_placed = np.array([bool(p.tracks) or p.player == WEARER for p in people])
        has_voice = [bool(person.voice) for person in people]
        # A stretch goes to the face that is in view, which can then be merged with an older one.
        is_watched = [bool(person.tracks & said.lips.keys()) for person in people]
        for is_better in (is_placed, has_voice) if said.lane is None else [is_watched]:
            right &= is_better if (right & is_better).any() else True
        if not right.any():
            right = np.array([case["is new"] for case in cases])
        over = self._speaker_over(said)
        rivals = [i for i in range(not may_be_wearer, len(people)) if not over or roles[i] != over]
        if truth and len(rivals) > 1 and right[rivals].any():
            self._choices.append(([cases[i] for i in rivals], right[rivals]))
        odds = 4.0 * right + self._rng.normal(0, SLIP, len(right))
        return self._among(self._model.trees(cases) if self._model.trees else odds, said, people)

    def _evidence(self, speech: Speech, glimpse: Glimpse) -> Evidence:
        """Synthetic voices keep one tone, and no simulated speaker laughs or leaves their seat."""
        said, spread = super()._evidence(speech, glimpse), self._liveliness
        if not said.voice:
            return said
        point = said.voice.point + self._rng.normal(0, spread, len(said.voice.point))
        decibels = said.decibels + self._rng.normal(0, 4 * spread)
        return replace(said, voice=replace(said.voice, point=point), decibels=decibels)

    def _role(self, person: Person) -> str | None:
        if person.player == WEARER:
            return "wearer"
        if person.tracks:
            return self._take.truth["seats"][min(person.tracks) % 10]
        return self._speaker(person.profile) if person.profile else "nobody"

    def _speaker(self, said: Evidence) -> str | None:
        if said.spans not in self._speakers:
            over = self._speaker_over(said)
            turns = [turn for turn in self._turns if turn["speaker"] != over]
            self._speakers[said.spans] = speaker_of(said.spans, turns)
        return self._speakers[said.spans]

    def _speaker_over(self, said: Evidence) -> str | None:
        """Whom this was said under. They speak the most at that time, and are the wrong answer."""
        (start, end), *_ = said.spans
        return speaker_of([(start - 1, end + 1)], self._turns) if said.is_under else None


def takes(number: int) -> Iterator[Take]:
    """Real voices are taken three times in each round, and a fifth of the synthetic ones once."""
    real = recorded("voices")
    synthetic = recorded("everyday", "meetings")[number::5]
    for i, path in enumerate([*real, *real, *real, *synthetic]):
        rng = seeded(number, i)
        fps = 0 if i < 2 * len(real) else rng.choice([0, 5, 10], p=[0.15, 0.45, 0.4])
        is_enrolled, is_lively, is_silent = rng.random(3) < (0.35, 0.6, 0.12)
        is_enrolled |= len(real) <= i < 2 * len(real)
        yield Take(path, number, fps, is_enrolled, is_lively, is_silent)


def fit(choices: list[Choice]) -> Trees:
    """The loss is that of a softmax over each choice's people, of whom any right one will do."""
    cases = [case for people, _ in choices for case in people]
    names = sorted({name for case in cases for name in case})
    right = np.concatenate([right for _, right in choices])
    group = np.repeat(np.arange(len(choices)), [len(people) for people, _ in choices])

    def objective(odds: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        weights = np.exp(odds)
        chance, wanted = (w / np.bincount(group, w)[group] for w in (weights, weights * right))
        return chance - wanted, np.maximum(chance * (1 - chance), 1e-4)

    data = lightgbm.Dataset(table(cases, names), right)
    options = {"learning_rate": 0.1, "num_leaves": 24, "lambda_l2": 8, "feature_fraction": 0.6}
    return boost(data, names, SIGNS, TREES, objective=objective, extra_trees=True, **options)


def main() -> None:
    model, choices = SpeakerModel(FittedSpace.load(FOLDER / "voices.safetensors"), None), []
    for number in range(ROUNDS):
        for take in takes(number):
            interpreter = Interpreter(Learner(model, take, choices), WearerNames([]), None, None)
            for percept in take.percepts():
                if not isinstance(percept, Speech) or percept.clauses:
                    list(interpreter.take(percept))
        model = SpeakerModel(model.space, fit(choices))
        print(f"Round {number + 1}: {len(choices)} choices", flush=True)
    model.trees.save(FOLDER / "speakers.safetensors")


if __name__ == "__main__":
    main()
