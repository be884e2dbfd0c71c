"""A passage's lines as a table, with a row for each token."""

import re
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sidecue_models.cue.passage import Line
from sidecue_models.cue.wording import NAME
from sidecue_models.people.players import WEARER

MOST_TOKENS = 36  # of one line
LAST_POSITION = 511  # the encoder knows no later one, so any further tokens share it
OPENINGS = 16  # the ways in which a line can begin
ANY_NAME = " Sam"  # it stands for the wearer's, so that no name is read better than another
_NAME = re.compile(rf"\b{NAME}\b", re.IGNORECASE)
Tokens = NDArray[np.int64]  # (token, column)


class Column(IntEnum):
    """Speakers and marks have columns of their own, so nothing that is said can pass for one."""

    ID = 0
    POSITION = 1
    LINE = 2  # from 1; the token that opens a passage has 0
    SPEAKER = 3
    MARK = 4
    OPENING = 5
    IS_UNDER_WAY = 6
    ENDED_BEFORE = 7  # how many of the earlier lines have ended


class Mark(IntEnum):
    NONE = 0
    NAME = 1
    UNFINISHED = 2  # on the token that ends a line


class PassageEncoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self._first, self._name, self._end = tokenizer.encode(ANY_NAME).ids

    def __call__(self, lines: Sequence[Line]) -> Tokens:
        rows = [(self._first, 0, 0, 0, 0, 0, False, 0)]
        position, ended, before = 1, 0, None
        for number, line in enumerate(lines, start=1):
            words, rest = self.words(line), (_opening(line, before), line.is_under_way, ended)
            rows += [
                (word, min(at, LAST_POSITION), number, line.speaker, mark, *rest)
                for at, (word, mark) in enumerate(words, start=position)
            ]
            if not line.is_under_way:
                position, ended, before = position + len(words), ended + 1, line.speaker
        return np.array(rows, np.int64)

    def words(self, line: Line) -> list[tuple[int, Mark]]:
        """A long line loses its middle, since a call or a question shows at either end."""
        tokens: list[tuple[int, Mark]] = []
        for number, part in enumerate(_NAME.split(f" {line.text}")):  # a word's token has its space
            ids = self._tokenizer.encode(part.rstrip(), add_special_tokens=False).ids
            tokens += [(self._name, Mark.NAME)] * bool(number)
            tokens += [(each, Mark.NONE) for each in ids]
        if len(tokens) > MOST_TOKENS:
            tokens = tokens[: MOST_TOKENS // 3] + tokens[MOST_TOKENS // 3 - MOST_TOKENS :]
        return [*tokens, (self._end, Mark.UNFINISHED if line.is_under_way else Mark.NONE)]


def _opening(line: Line, before: int | None) -> int:
    """Whom it follows (nobody, the wearer, its own speaker or another), whether it comes after a
    pause, and whether the wearer says it."""
    follows = [None, WEARER, line.speaker, before].index(before)
    return 4 * follows + 2 * line.is_after_pause + (line.speaker == WEARER)
