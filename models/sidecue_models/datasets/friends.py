"""Emory NLP's Friends file, in which each pronoun is linked to a character. For evaluation only."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from sidecue_models.datasets.files import read_json
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.people.players import MOST_PLAYERS, label
from sidecue_models.referent.mentions import PRONOUN, YOU
from sidecue_models.referent.prompt import Line, Query

# The first token, the one after the last, and whom they mean.
_Mention = Annotated[
    tuple[int, int, list[str]],
    BeforeValidator(lambda given: (*given[:2], given[2:]) if isinstance(given, list) else given),
]


class _Utterance(BaseModel):
    speakers: list[str]
    tokens: list[list[str]]
    character_entities: list[list[_Mention]] = []

    @model_validator(mode="after")
    def _matches(self) -> Self:
        self.character_entities = self.character_entities or [[] for _ in self.tokens]
        if len(self.character_entities) != len(self.tokens):
            raise ValueError("tokens and character_entities must have a list for each sentence")
        return self


class _Scene(BaseModel):
    scene_id: str = Field(max_length=200)  # which also refuses half a surrogate pair
    utterances: list[_Utterance]


class _Episode(BaseModel):
    scenes: list[_Scene]


class _Season(BaseModel):
    episodes: list[_Episode]


def read_friends(path: Path) -> list[Dialogue]:
    """Scenes with three or more speakers, a sentence to a turn."""
    scenes = (scene for episode in read_json(path, _Season).episodes for scene in episode.scenes)
    return [dialogue for dialogue in map(_dialogue, scenes) if len(dialogue.players) >= 3]


def _dialogue(scene: _Scene) -> Dialogue:
    """Speakers past the tenth have no number, so a pronoun for one is always answered wrongly."""
    names = [*dict.fromkeys(n for each in scene.utterances for n in each.speakers if n != "#ALL#")]
    # Numbers in the order of speaking would tell who speaks next.
    random.Random(scene.scene_id).shuffle(numbered := names[:MOST_PLAYERS])
    numbers = {name: i for i, name in enumerate(numbered + names[MOST_PLAYERS:])}
    samples = (sample for each in scene.utterances for sample in _sentences(each, numbers))
    return Dialogue(scene.scene_id, tuple(range(len(numbers)))[:MOST_PLAYERS], tuple(samples))


def _sentences(utterance: _Utterance, numbers: Mapping[str, int]) -> Iterator[Sample]:
    speaker = numbers.get(utterance.speakers[0]) if len(utterance.speakers) == 1 else None
    known = {name.split()[0]: label(n) for name, n in numbers.items() if _is_personal(name)}
    for tokens, mentions in zip(utterance.tokens, utterance.character_entities, strict=True):
        text = _written([known.get(token, token) for token in tokens])
        sample = Sample(Line(speaker if (speaker or 0) < MOST_PLAYERS else None, text))
        for start, end, meant in mentions:
            word, player = " ".join(tokens[start:end]), numbers.get("|".join(meant))
            if speaker is None or player is None or player == speaker:
                continue
            if YOU.fullmatch(word):
                sample = replace(sample, yous=(*sample.yous, player))
            elif PRONOUN.fullmatch(word):
                asked = Query("pcr", text, word.lower()), player
                sample = replace(sample, asked=(*sample.asked, asked))
        yield sample


def _is_personal(name: str) -> bool:
    """A role, such as "Mr. Heckles" or "The Waiter", does not begin with what people call them."""
    return bool(name.strip()) and not re.match(r"(the|a|mrs?|ms|dr)\b", name, re.IGNORECASE)


def _written(tokens: list[str]) -> str:
    return re.sub(r" ([,.?!:;]|n't\b|'(s|m|d|re|ll|ve)\b)", r"\1", " ".join(tokens))
