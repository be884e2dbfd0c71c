"""Plain measurements of a turn and its past: who spoke, who was named, and who faced whom.

A fitted model holds weights for each, in this order. So a change here needs a new version in the
adapter's card, and the old measurements must stay for the adapters that were fitted on them.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from sidecue_models.people.facing import AWAY, DOWN, NEAR, PARTS
from sidecue_models.people.players import WEARER, label
from sidecue_models.referent.mentions import YOU, is_call, named
from sidecue_models.referent.prompt import Line, Query

PAST_TURNS = 40
WORDINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\?",
        YOU.pattern,
        r"\b(are|can|could|did|do|don't|have|were|will|would) you\b",
        r"\byou (know|see|can|could|just|have to)\b|\b(if|when) you\b",
        r"\b(you (guys|all|two|both)|every(one|body)|any(one|body)|some(one|body)|who)\b",
        r"\b(we|us|our|let's)\b",
        r"\b(i|me|my)\b",
        r"\b(he|she|him|her|his)\b",
        r"^\W*((so|and|but|okay|well)\W+)*(what|why|how|where|when|which)\b",
        r"^\W*(yeah|yes|no|right|exactly|oh|sure|true|but|thanks?|sorry)\b",
        r"^\W*(okay|so|now|and|then)\b",
    )
]
COMMON = frozenset(
    "about also been because could does from going have here just know like maybe mean okay "
    "player really right should some something that their them then there they thing think this "
    "want well were what when which will with would yeah your".split()
)


@dataclass(frozen=True)
class _Words:
    count: int
    content: frozenset[str]
    wordings: tuple[float, ...]
    called: frozenset[int]
    mentioned: tuple[int, ...]  # spoken of, in order

    @property
    def named(self) -> set[int]:
        return {*self.called, *self.mentioned}


def _words(text: str) -> _Words:
    names = named(text)
    return _Words(
        len(text.split()),
        frozenset(re.findall("[a-z]{4,}", text.lower())) - COMMON,
        tuple(float(bool(wording.search(text))) for wording in WORDINGS),
        frozenset(player for player, calls in names if calls),
        tuple(player for player, calls in names if not calls),
    )


def measure(
    past: Sequence[Line], line: Line, players: Sequence[int], query: Query | None = None
) -> NDArray[np.float32]:
    """(player, signal)"""
    line = replace(line, text=query.text) if query else line
    turn = _Turn(past[-PAST_TURNS:], line, players, query.word if query else "")
    shared = turn.of_the_turn()
    rows = [[*turn.speaking(n), *turn.naming(n), *turn.facing(n), *shared] for n in players]
    return np.array(rows, np.float32)


class _Turn:
    def __init__(self, past: Sequence[Line], line: Line, players: Sequence[int], word: str) -> None:
        self.line, self.said, self.players = line, _words(line.text), players
        self.back = [(earlier, _words(earlier.text)) for earlier in reversed(past)]
        self.others = [(b, words) for b, words in self.back if b.speaker != line.speaker]
        # The speaker's own turns since anybody else said more than a backchannel.
        held = takewhile(lambda x: x[0].speaker == line.speaker or x[1].count < 3, self.back)
        self.run = [(b, words) for b, words in held if b.speaker == line.speaker]
        self.is_timed = line.end > line.start
        at = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line.text, re.I) if word else None
        self.before_word = _words(line.text[: at.start()] if at else line.text)
        self.word_calls = bool(at and is_call(line.text, *at.span()))

    def of_the_turn(self) -> list[float]:
        line, speaker = self.line, self.line.speaker
        last = self.others[0][1].wordings if self.others else (0, 0)
        own = [self._share(speaker, target, part) for target in (DOWN, AWAY) for part in (0, 2)]
        seen = [n for n in self.players if n in line.looks]
        gap = line.start - self.back[0][0].end if self.back and self.is_timed else 0
        return [
            *self.said.wordings,
            *last[:2],
            math.log1p(self.said.count) / 3,
            self.said.count < 3,
            bool(self.said.called),
            self.word_calls,
            math.log1p(len(self.run)) / 2,
            not self.run,
            bool(self.back) and self.back[0][0].speaker == speaker,
            self._talk(speaker, 10),
            self._talk(speaker, PAST_TURNS),
            len({b.speaker for b, _ in self.back[:6]}) / 4,
            1 / len(self.players),
            self.is_timed,
            math.log1p(line.end - line.start) / 2,
            math.tanh(gap / 2),
            speaker in line.looks,
            *own,
            sum(self._mean(speaker, n) > 0.1 for n in self.players) / 2,
            len(seen) / len(self.players),
            sum(self._mean(n, speaker) for n in seen) / max(1, len(seen)),
        ]

    def speaking(self, player: int) -> list[float]:
        speaker = self.line.speaker
        order = list(dict.fromkeys(b.speaker for b, _ in self.others))
        full = list(dict.fromkeys(b.speaker for b, words in self.others if words.count >= 3))
        theirs = [(b, words) for b, words in self.back if b.speaker == player]
        recent = [b.speaker for b, words in self.back[:12] if words.count >= 2]
        since = self.line.start - theirs[0][0].end if theirs and self.is_timed else math.inf
        is_last = order[:1] == [player]
        return [
            is_last,
            order[1:2] == [player],
            full[:1] == [player],
            full[1:2] == [player],
            not theirs,
            *self._lately(lambda b, _: b.speaker == player),
            *self._lately(lambda b, words: b.speaker == player and words.count >= 5),
            *self._lately(lambda b, _: b.speaker == player and "?" in b.text),
            *(is_last * theirs[0][1].wordings[i] if theirs else 0 for i in (0, 1, 6)),
            *(self._talk(player, turns) for turns in (4, 10, PAST_TURNS)),
            sum({a, b} == {speaker, player} for a, b in pairwise([speaker, *recent])) / 4,
            self._echo([words for _, words in theirs[:3]]),
            math.exp(-max(since, 0) / 4),
            since < 0,
        ]

    def naming(self, player: int) -> list[float]:
        speaker = self.line.speaker
        naming = [words for _, words in self.back if player in words.named]
        spoken_of = [n for _, words in self.back for n in reversed(words.mentioned)]
        spoken_of = [n for n in (*reversed(self.before_word.mentioned), *spoken_of) if n != speaker]
        return [
            player in self.said.called,
            player in self.said.mentioned,
            player in self.before_word.mentioned,
            spoken_of[:1] == [player],
            any(player in words.called for _, words in self.run[:3]),
            any(player in words.mentioned for _, words in self.run[:3]),
            *self._lately(lambda _, words: player in words.mentioned),
            *self._lately(lambda _, words: player in words.called),
            *self._lately(lambda b, words: b.speaker == speaker and player in words.named),
            *self._lately(lambda b, words: b.speaker == player and speaker in words.named),
            math.log1p(len(naming)) / 2,
            self._echo(naming[:4]),
        ]

    def facing(self, player: int) -> list[float]:
        speaker = self.line.speaker
        faced = [self._share(speaker, label(player), part) for part in range(PARTS)]
        rest = [n for n in self.players if n != player and n in self.line.looks]
        before = [b for b, _ in self.run[:2]]
        theirs = [b for b, _ in self.back[:4] if b.speaker == player]
        return [
            *faced,
            min(faced),
            *((player == WEARER) * self._share(speaker, NEAR, part) for part in range(PARTS)),
            sum(self._mean(speaker, player, b) for b in before) / 2,
            self._mean(player, speaker, theirs[0]) if theirs else 0,
            player in self.line.looks,
            self._mean(player, speaker),
            0 if speaker is None else self._share(player, label(speaker), PARTS - 1),
            sum(self._mean(n, player) for n in rest) / max(1, len(rest)),
            sum(self._share(n, label(player), PARTS - 1) for n in rest) / max(1, len(rest)),
        ]

    def _lately(self, test: Callable[[Line, _Words], bool]) -> tuple[float, float]:
        """How recently a turn passed the test, on a short and on a long scale."""
        turns = next((i for i, earlier in enumerate(self.back) if test(*earlier)), math.inf)
        return math.exp(-turns / 2), math.exp(-turns / 10)

    def _talk(self, player: int | None, turns: int) -> float:
        counts = [(b.speaker == player, words.count) for b, words in self.back[:turns]]
        return sum(count for theirs, count in counts if theirs) / (1 + sum(n for _, n in counts))

    def _echo(self, earlier: Sequence[_Words]) -> float:
        return math.tanh(len({w for words in earlier for w in words.content} & self.said.content))

    def _share(self, who: int | None, target: str, part: int, line: Line | None = None) -> float:
        parts = None if who is None else (line or self.line).looks.get(who)
        return parts[part].get(target, 0) if parts else 0

    def _mean(self, who: int | None, whom: int | None, line: Line | None = None) -> float:
        if whom is None:
            return 0
        return sum(self._share(who, label(whom), part, line) for part in range(PARTS)) / PARTS
