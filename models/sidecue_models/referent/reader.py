"""One conversation, as the VLM has it. It has read the past, so a new turn costs a few tokens."""

from collections.abc import Sequence

import torch
from transformers import DynamicCache

from sidecue_models.referent.backbone import Backbone, Branch, Ids, among
from sidecue_models.referent.prompt import FORECAST, Line, Query, heading

MOST_FORECAST_TOKENS = 16  # for each turn


class Reader:
    """Everything is asked of the newest line. Lines that are asked nothing are read when needed."""

    def __init__(self, backbone: Backbone, window: int) -> None:
        self._backbone, self._window = backbone, window
        self._lines: list[Line] = []
        self._cache: DynamicCache | None = None  # holds the start of `_lines`

    def add(self, line: Line) -> None:
        self._make_room()
        self._lines.append(line)

    @torch.no_grad()
    def answer(self, queries: Sequence[Query] = (), addressee: bool = True) -> list[torch.Tensor]:
        """The logits for whom the line is, which can be asked once, and then for each query."""
        last = len(self._lines) - 1
        ids = (self._backbone.ids(query.words(self._lines[last])) for query in queries)
        reading = self._backbone.read(
            self._lines, [Branch(last, i, True) for i in ids], self._kept()
        )
        asked = [reading.slots] * addressee + list(reading.branches)
        return [self._backbone.answers(hidden[-1]) for hidden in asked]

    @torch.no_grad()
    def next_speaker(self, players: Sequence[int], after: Sequence[int] = ()) -> torch.Tensor:
        """Log probabilities of who speaks next, once those in `after` have."""
        hidden = self._continued(coarse_ids(self._backbone, after))
        return among(self._backbone.answers(hidden), players, group=False)

    def forecast_speakers(self, players: Sequence[int], turns: int) -> list[int]:
        speakers: list[int] = []
        for _ in range(turns):
            speakers.append(players[int(self.next_speaker(players, speakers).argmax())])
        return speakers

    @torch.no_grad()
    def forecast_words(self, speakers: Sequence[int]) -> list[str]:
        backbone, said = self._backbone, []
        ids = coarse_ids(backbone, speakers)
        for speaker in speakers:
            ids += backbone.ids(f"{heading(speaker)}:")
            start = len(ids)
            while len(ids) - start < MOST_FORECAST_TOKENS:
                token = int(backbone.model.lm_head(self._continued(ids)).argmax())
                if "\n" in backbone.tokenizer.decode(token):
                    break
                ids += (token,)
            said.append(backbone.tokenizer.decode(ids[start:], skip_special_tokens=True).strip())
        return said

    @torch.no_grad()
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

    def _kept(self) -> DynamicCache:
        if self._cache is None:
            self._cache = DynamicCache()
        return self._cache

    def _continued(self, ids: Ids) -> torch.Tensor:
        branch = Branch(len(self._lines) - 1, ids)
        return self._backbone.read(self._lines, [branch], self._kept()).branches[0][-1]


def coarse_ids(backbone: Backbone, speakers: Sequence[int]) -> Ids:
    """The forecast's first phase: who will speak, in order."""
    return (*backbone.ids(FORECAST), *(backbone.answer_ids[speaker] for speaker in speakers))
