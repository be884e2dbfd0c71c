"""How a conversation is laid out as tokens, whichever library then runs the model.

Training and live use share `read`. Its main sequence holds the turns. Whatever else is asked or
forecast is a branch, which sees the turns up to its own and which nothing else can see.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers.models import BPE

from sidecue_models.people.players import MOST_PLAYERS
from sidecue_models.referent import prompt
from sidecue_models.referent.prompt import Array, Line

GROUP_ANSWER = MOST_PLAYERS  # answers 0 to 9 are the players
ANSWERS = [*map(str, range(MOST_PLAYERS)), prompt.GROUP_TOKEN]
TRAITS_YES, TRAITS_NO = zip(*prompt.TRAIT_TOKENS.values(), strict=True)
Ids = tuple[int, ...]


@dataclass(frozen=True)
class Branch:
    line: int
    ids: Ids
    instead: bool = False  # it takes the place of the line's words, and does not follow them


@dataclass(frozen=True)
class Reading:
    slots: Array  # (line, hidden) at the answer slot of each line that was not cached
    branches: tuple[Array, ...]  # (token, hidden)


@dataclass(frozen=True)
class Layout:
    """The tokens that are not yet cached: the main sequence's, and then each branch's."""

    pieces: list[Ids | Array]  # the last of their tokens are the new ones
    positions: NDArray[np.int64]  # (3, token): in the sequence, and by a frame's rows and columns
    sees: NDArray[np.bool_]  # (token, cached and new token)
    lines: NDArray[np.int64]  # the line that each token belongs to; -1 in the system prompt
    slots: list[int]
    branches: list[slice]
    kept: int  # the length of the main sequence, cached tokens included

    def reading(self, hidden: Array) -> Reading:
        return Reading(hidden[self.slots], tuple(hidden[each] for each in self.branches))


class BaseBackbone(ABC):
    """A vision-language model, taken apart so that frames and history can be read early."""

    OPENING: str  # the chat markup around {system} and {instruction}
    AROUND_FRAME: ClassVar[tuple[str, str]]
    KEEPS_CACHE: ClassVar[bool] = True
    tokenizer: Any
    answer_ids: list[int]

    def __init__(self) -> None:
        # Sessions share this model, so only markup is cached, and never what anybody said.
        self._encoded = lru_cache(256)(self._encode_markup)

    @abstractmethod
    def encode(self, frame: Image.Image) -> Array:
        """(row, column, hidden)"""

    @abstractmethod
    def read(
        self, lines: Sequence[Line], branches: Sequence[Branch] = (), cache: Any = None
    ) -> Reading:
        """`cache` holds the start of `lines`, and gains the rest. Branches never stay in it."""

    @abstractmethod
    def answers(self, hidden: Array) -> Array:
        """The logits of each player and, last, of the group."""

    def traits(self, hidden: Array) -> Array:
        """The log odds of each of `prompt.TRAIT_TOKENS`, if the adapter has learnt it."""
        raise NotImplementedError

    @abstractmethod
    def likeliest_token(self, hidden: Array) -> int: ...

    @abstractmethod
    def new_cache(self) -> Any: ...

    def ids(self, text: str) -> Ids:
        # Speech that happens to spell a special token stays text. A space breaks it up.
        return self._encode_markup(text.replace("<", "< "))

    @abstractmethod
    def _encode_markup(self, text: str) -> Ids: ...

    def _inline(self, frame: Array) -> Sequence[Ids | Array]:
        return self._encoded(self.AROUND_FRAME[0]), frame, self._encoded(self.AROUND_FRAME[1])

    def _layout(self, lines: Sequence[Line], branches: Sequence[Branch], cached: int) -> Layout:
        opening = self.OPENING.format(system=prompt.SYSTEM, instruction=prompt.INSTRUCTION)
        owned: list[tuple[int, Ids | Array]] = [(-1, self._encoded(opening))]
        for index, line in enumerate(lines):
            owned += [(index, piece) for frame in line.frames for piece in self._inline(frame)]
            owned.append((index, self.ids(line.words)))
        places = _positions([piece for _, piece in owned])
        sizes = [place.shape[1] for place in places]
        owners = np.repeat([index for index, _ in owned], sizes)
        ends = np.searchsorted(owners, range(len(lines)), side="right").tolist()
        kept, positions, spans = len(owners), np.concatenate(places, axis=1), []
        total = kept + sum(len(branch.ids) for branch in branches)
        sees = np.tri(total - cached, total, cached, dtype=bool)
        for branch in branches:
            fork = ends[branch.line] - branch.instead * len(self.ids(lines[branch.line].words))
            at, steps = len(owners), np.arange(1, len(branch.ids) + 1)
            spans.append(slice(at - cached, at - cached + len(steps)))
            sees[spans[-1], fork:at] = False
            positions = np.concatenate([positions, positions[:, fork - 1 : fork] + steps], axis=1)
            owners = np.concatenate([owners, np.full_like(steps, branch.line)])
        first = int(np.searchsorted(np.cumsum(sizes), cached, side="right"))
        pieces = [*(piece for _, piece in owned[first:]), *(branch.ids for branch in branches)]
        slots = [end - 1 - cached for end in ends if end > cached]
        return Layout(pieces, positions[:, cached:], sees, owners[cached:], slots, spans, kept)


def keep_no_words(tokenizer: Any) -> None:
    """A byte-pair tokenizer would remember each word that it has split."""
    if isinstance(merges := tokenizer.model, BPE):
        merges._resize_cache(0)


def _positions(pieces: Sequence[Ids | Array]) -> list[NDArray[np.int64]]:
    """A frame of several rows takes its places as Qwen's do. One row is like any other text."""
    places, at = [], 0
    for piece in pieces:
        rows, columns = (1, len(piece)) if isinstance(piece, tuple) else piece.shape[:2]
        steps = np.arange(rows * columns)
        axes = (steps,) * 3 if rows == 1 else (steps * 0, steps // columns, steps % columns)
        places.append(at + np.stack(axes))
        at += max(rows, columns)
    return places
