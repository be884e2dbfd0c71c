"""One session's referent model. It has read the past already, so a new turn costs a few tokens."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import DynamicCache

from sidecue_models.people.players import GROUP, label
from sidecue_models.referent.backbone import Backbone, among
from sidecue_models.referent.prompt import MOST_TURNS, WINDOW_TURNS, Line


class Reader:
    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self._lines: list[Line] = []
        self._cache: DynamicCache | None = None  # the system prompt and all of `_lines`

    @torch.no_grad()
    def answer(self, line: Line, listeners: Sequence[int]) -> dict[str, float]:
        """How likely it is that the line is meant for each listener, and for the group."""
        self.catch_up()
        [logits] = self._backbone.read([line], self._cache, opening=False)
        self._lines.append(line)
        if len(self._lines) >= MOST_TURNS:
            self._cache = None
        chances = among(logits, listeners).exp().tolist()
        return dict(zip([*map(label, listeners), GROUP], chances, strict=True))

    @torch.no_grad()
    def catch_up(self) -> None:
        """Read the window afresh if that is due. Call it early, and `answer` need not."""
        if self._cache is None:
            self._lines, cache = self._lines[-WINDOW_TURNS:], DynamicCache()
            self._backbone.read(self._lines, cache)
            self._cache = cache

    def rename(self, old: int, new: int) -> None:
        """Two players turned out to be one. Frames keep the labels that they were drawn with."""
        self._lines = [
            replace(
                line,
                speaker=new if line.speaker == old else line.speaker,
                facing=tuple(label(new) if word == label(old) else word for word in line.facing),
            )
            for line in self._lines
        ]
        self._cache = None
