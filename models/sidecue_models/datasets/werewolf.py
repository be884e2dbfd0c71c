"""Werewolf games, one to a line, with each name replaced by PlayerN. The names are the labels."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from sidecue_models.datasets.files import fault, read_json_lines
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.people.players import MOST_PLAYERS, label, number
from sidecue_models.referent.mentions import PLAYER, PRONOUN, is_call, name_query, named
from sidecue_models.referent.prompt import Line, Query

# People say "he" of somebody who was named or who spoke within this many turns.
NAMED_TURNS, SPOKE_TURNS = 6, 2
BEFORE_OBJECT = re.compile(
    r"\b(about|ask\w*|at|believe|by|for|from|kill\w*|of|on|pick|rob\w*|swap\w*|switch\w*|to"
    r"|trust|vot\w+|with|it's|me and)\s+$",
    re.IGNORECASE,
)


class _Turn(BaseModel):
    speaker: str = Field(pattern=r"^Player\d$")
    text: str


class _Game(BaseModel, coerce_numbers_to_str=True):
    id: str
    players: int = Field(ge=2, le=MOST_PLAYERS)
    turns: list[_Turn]


def read_games(path: Path, weak_labels: bool = False) -> list[Dialogue]:
    """With `weak_labels`, which are for training alone, names also label calls and pronouns."""
    games = []
    for at, game in read_json_lines(path, _Game):
        lines = [Line(number(turn.speaker), turn.text) for turn in game.turns]
        for name in PLAYER.finditer(" ".join(line.words for line in lines)):
            if int(name[1]) >= game.players:
                raise fault(path, at, f"a game of {game.players} has no {name[0]}")
        samples = (
            _sample(line, lines[max(0, i - NAMED_TURNS) : i], weak_labels)
            for i, line in enumerate(lines)
        )
        games.append(Dialogue(game.id, tuple(range(game.players)), tuple(samples)))
    return games


def _sample(line: Line, past: Sequence[Line], weak_labels: bool) -> Sample:
    names = named(line.text)
    if not names or (first := names[0][0]) == line.speaker:
        return Sample(line)
    asked = [(name_query(line.text, label(first)), first)]
    if not weak_labels:
        return Sample(line, asked=tuple(asked))
    if pronoun := _pronoun(line.text, first, past):
        asked.append((pronoun, first))
    called = {player for player, calls in names if calls and player != line.speaker}
    to = frozenset(called) if len(called) == 1 else None
    return Sample(line, to, tuple(asked), is_to_one=True)


def _pronoun(text: str, player: int, past: Sequence[Line]) -> Query | None:
    """The turn with a pronoun for the player: the speaker's own, or one in place of the name."""
    name = next(PLAYER.finditer(text))
    before, after = text[: name.start()], text[name.end() :]
    if is_call(text, *name.span()) or PRONOUN.search(before):
        return None
    if (own := PRONOUN.search(after)) and not PLAYER.search(after[: own.start()]):
        return Query("pcr", text, own[0].lower())
    was_named = any(name[0] in line.text for line in past)
    if not (was_named or any(line.speaker == player for line in past[-SPOKE_TURNS:])):
        return None
    subject, other, owner = ("he", "him", "his") if len(text) % 2 else ("she", "her", "her")
    word = subject
    if re.match("'s (card|role|story|team|turn)", after):
        word, after = owner, after[2:]
    elif BEFORE_OBJECT.search(before) or re.match(r"\s*($|[,.?!])", after):
        word = other
    written = word.title() if re.search(r"(^|[.?!])\s*$", before) else word
    return Query("pcr", before + written + after.replace(name[0], subject), word)
