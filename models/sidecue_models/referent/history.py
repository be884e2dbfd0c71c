"""One conversation, as the VLM has it. It has read the past, so a new turn costs a few tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sidecue_models.referent.pooling import Scores, as_tensor, log_probabilities
from sidecue_models.referent.prompt import (
    FORECAST,
    TRAIT_TOKENS,
    Array,
    Line,
    Query,
    Trait,
    heading,
)
from sidecue_models.referent.sequence import BaseBackbone, Branch, Ids

if TYPE_CHECKING:
    import torch

MOST_FORECAST_TOKENS = 16  # for each turn


class CachedHistory:
    """Everything is asked of the newest line. Lines that are asked nothing are read when needed."""

    def __init__(self, backbone: BaseBackbone, window: int) -> None:
        self._backbone, self._window = backbone, window
        self._lines: list[Line] = []
        self._cache: Any = None  # holds the start of `_lines`
        self._slot: Array = None  # of the last line whose addressee was asked

    def add(self, line: Line) -> None:
        self._make_room()
        self._lines.append(line)

    def answer(self, queries: Sequence[Query] = (), addressee: bool = True) -> "list[torch.Tensor]":
        return list(map(as_tensor, self.logits(queries, addressee)))

    def logits(self, queries: Sequence[Query] = (), addressee: bool = True) -> list[Scores]:
        """The logits for whom the line is, which can be asked once, and then for each query."""
        last = len(self._lines) - 1
        ids = (self._backbone.ids(query.words(self._lines[last])) for query in queries)
        reading = self._backbone.read(
            self._lines, [Branch(last, i, True) for i in ids], self._kept()
        )
        if addressee:
            self._slot = reading.slots[-1]
        asked = [reading.slots] * addressee + list(reading.branches)
        return [self._answers(hidden[-1]) for hidden in asked]

    def traits(self) -> dict[Trait, float]:
        """Log odds, from the pass that last answered whom a line is for."""
        return dict(zip(TRAIT_TOKENS, self._backbone.traits(self._slot).tolist(), strict=True))

    def next_speaker(self, players: Sequence[int], after: Sequence[int] = ()) -> "torch.Tensor":
        return as_tensor(self.next_speaker_scores(players, after))

    def next_speaker_scores(self, players: Sequence[int], after: Sequence[int] = ()) -> Scores:
        """Log probabilities of who speaks next, once those in `after` have."""
        hidden = self._continued(coarse_ids(self._backbone, after))
        return log_probabilities(self._answers(hidden), players, group=False)

    def forecast_speakers(self, players: Sequence[int], turns: int) -> list[int]:
        speakers: list[int] = []
        for _ in range(turns):
            speakers.append(players[int(self.next_speaker_scores(players, speakers).argmax())])
        return speakers

    def forecast_words(self, speakers: Sequence[int]) -> list[str]:
        backbone, said = self._backbone, []
        ids = coarse_ids(backbone, speakers)
        for speaker in speakers:
            ids += backbone.ids(f"{heading(speaker)}:")
            start = len(ids)
            while len(ids) - start < MOST_FORECAST_TOKENS:
                token = backbone.likeliest_token(self._continued(ids))
                if "\n" in backbone.tokenizer.decode([token]):
                    break
                ids += (token,)
            said.append(backbone.tokenizer.decode(ids[start:], skip_special_tokens=True).strip())
        return said

    def catch_up(self) -> None:
        """Read the window afresh if that is due. Call it between turns, and no answer need wait."""
        self._make_room()
        if self._cache is None and self._backbone.KEEPS_CACHE:
            self._backbone.read(self._lines, (), self._kept())

    def rename(self, old: int, new: int) -> None:
        self._lines = [line.renumbered({old: new}) for line in self._lines[-self._window :]]
        self._cache = None

    def _make_room(self) -> None:
        if len(self._lines) >= 2 * self._window:
            self._lines, self._cache = self._lines[-self._window :], None

    def _kept(self) -> Any:
        if self._cache is None and self._backbone.KEEPS_CACHE:
            self._cache = self._backbone.new_cache()
        return self._cache

    def _answers(self, hidden: Array) -> Scores:
        return np.array(self._backbone.answers(hidden).tolist(), np.float32)

    def _continued(self, ids: Ids) -> Array:
        branch = Branch(len(self._lines) - 1, ids)
        return self._backbone.read(self._lines, [branch], self._kept()).branches[0][-1]


def coarse_ids(backbone: BaseBackbone, speakers: Sequence[int]) -> Ids:
    """The forecast's first phase: who will speak, in order."""
    return (*backbone.ids(FORECAST), *(backbone.answer_ids[speaker] for speaker in speakers))
