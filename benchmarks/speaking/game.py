"""A real board game. Its lines have start times to the second, so they are found by their words."""

import json
import re
from collections import Counter

from benchmarks.speaking.recordings import turns_of
from tools.scenes import DATA

from sidecue_models import trace
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.people.players import WEARER

FILE, GAME = "game-night.flac", "a72110ac"
ENROLLING_WORDS = 8


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z']+", text.lower()))


def _turn_of(line: dict, turns: list[dict]) -> dict | None:
    """The nearby turn that shares the most words with it, if that is half of either's."""
    words = _words(line["text"])
    near = (t for t in turns if t["end"] > line["start"] - 1 and t["start"] < line["start"] + 4)
    shared = [(len(words & _words(turn["text"])), turn) for turn in near if turn["text"]]
    count, turn = max(shared, key=lambda pair: pair[0], default=(0, None))
    return turn if count and 2 * count >= min(len(words), len(_words(turn["text"]))) else None


def report(records: list[trace.Record], model: SpeakerModel) -> None:
    """Each player in turn is the wearer, enrolled on their first long line that is heard."""
    with (DATA / "werewolf/train.jsonl").open(encoding="utf-8") as games:
        lines = next(game for game in map(json.loads, games) if game["id"] == GAME)["turns"]
    plain, total = turns_of(records, model), Counter()
    print(f"  Nobody enrolled: {_labels(plain)}")
    long = [n for n in lines if len(n["text"].split()) >= ENROLLING_WORDS and _turn_of(n, plain)]
    for player, first in sorted({line["speaker"]: line for line in reversed(long)}.items()):
        said = _turn_of(first, plain)
        turns = turns_of([trace.Enrolled(said["start"], said["end"]), *records], model)
        counts = Counter()
        for line in (line for line in lines if line is not first):
            turn, whose = _turn_of(line, turns), "own" if line["speaker"] == player else "other"
            counts[whose, "said"] += 1
            counts[whose, "heard"] += bool(turn)
            counts[whose, "taken"] += bool(turn) and turn["speaker"] == WEARER
        print(f"  {player} enrolled: {_labels(turns)}; {_lines(counts)}")
        total += counts
    print(f"  All together: {_lines(total)}")


def _labels(turns: list[dict]) -> str:
    speakers = [turn["speaker"] for turn in turns]
    count = len({*speakers} - {None})
    return f"{count} labels, {speakers.count(None)} of {len(turns)} turns from Someone"


def _lines(counts: Counter) -> str:
    own, other = (
        f"{counts[whose, 'taken']} of {counts[whose, 'said']} ({counts[whose, 'heard']} heard)"
        for whose in ("own", "other")
    )
    return f"the wearer is given {own} of their own lines, and {other} of others'"
