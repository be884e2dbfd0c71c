"""A turn after the few before it, as the dialogue model reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sidecue_models.cue.said import Said
from sidecue_models.cue.wording import NAME

EARLIER_TURNS = 6
MOST_TOKENS, MOST_OF_EARLIER_TURN, MOST_EARLIER = 36, 18, 46
PAUSE_SECONDS = 1.8
ANY_NAME = " Sam"  # it stands for the wearer's, so that no name is read better than another
_NAME = re.compile(rf"\b{NAME}\b", re.IGNORECASE)


class Role(IntEnum):
    """Whose words they are."""

    JUDGED = 0  # those of the turn that is judged
    SPEAKER = 1  # its speaker's earlier ones
    WEARER = 2
    OTHER = 3


class Mark(IntEnum):
    NONE = 0
    NAME = 1
    PAUSE = 2  # this and the next go on the token that ends a turn
    UNFINISHED = 3


@dataclass(frozen=True)
class Earlier:
    role: Role
    text: str
    is_paused: bool  # a long silence followed


@dataclass(frozen=True)
class Passage:
    """The texts have "Player0" for the wearer's name."""

    text: str
    earlier: tuple[Earlier, ...] = ()  # oldest first
    is_under_way: bool = False

    @classmethod
    def of(cls, said: Said, past: Sequence[Said], is_under_way: bool) -> "Passage":
        """`past` is the turns before it, oldest first."""

        def role(turn: Said) -> Role:
            if turn.is_wearer and not said.is_wearer:
                return Role.WEARER
            return Role.SPEAKER if said.shares_speaker(turn) else Role.OTHER

        earlier = (
            Earlier(role(turn), turn.text, after.start - turn.end > PAUSE_SECONDS)
            for turn, after in pairwise([*past[-EARLIER_TURNS:], said])
        )
        return cls(said.text, tuple(earlier), is_under_way)


class PassageEncoder:
    """Roles and marks have rows of their own, so nothing that is said can pass for one."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self._first, self._name, self._end = tokenizer.encode(ANY_NAME).ids

    def __call__(self, passage: Passage) -> NDArray[np.int64]:
        """(token, 3): its id, its role and its mark."""
        earlier: list[tuple[int, Role, Mark]] = []
        for turn in passage.earlier:
            ending = Mark.PAUSE if turn.is_paused else Mark.NONE
            earlier += self._turn(turn.text, turn.role, ending, MOST_OF_EARLIER_TURN)
        ending = Mark.UNFINISHED if passage.is_under_way else Mark.NONE
        judged = self._turn(passage.text, Role.JUDGED, ending, MOST_TOKENS)
        first = self._first, Role.JUDGED, Mark.NONE
        return np.array([first, *earlier[-MOST_EARLIER:], *judged], np.int64)

    def _turn(self, text: str, role: Role, ending: Mark, most: int) -> list[tuple[int, Role, Mark]]:
        """A long one loses its middle, since a call or a question shows at either end."""
        tokens: list[tuple[int, Role, Mark]] = []
        for number, part in enumerate(_NAME.split(f" {text}")):  # a word's token has its space
            ids = self._tokenizer.encode(part.rstrip(), add_special_tokens=False).ids
            tokens += [(self._name, role, Mark.NAME)] * bool(number)
            tokens += [(each, role, Mark.NONE) for each in ids]
        if len(tokens) > most:
            tokens = tokens[: most // 3] + tokens[most // 3 - most :]
        return [*tokens, (self._end, role, ending)]
