"""Gives a recorded scene other words, so that the trees meet far more cases than were spoken."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
from tools.scenes.conversations import EVERYONE
from tools.scenes.folds import fold_of
from tools.scenes.script import SCRIPTS

from sidecue_models.hearing.speech import Speech
from sidecue_models.referent.mentions import called_name

SAME_SECONDS = 0.3
NAMING = {"calls": 16, "name": 8, "mentions": 16}  # each kind of phrase, with its weight
ANY = NAMING | {"requests": 36, "remarks": 12, "to-group": 7, "elsewhere": 7}
LOSES_COMMAS, LOSES_QUESTION_MARK = 0.35, 0.12  # about as often as the recogniser does
_ASKS = re.compile(r"\?$|^@\W*$")


@cache
def phrases(kind: str) -> list[str]:
    """The wearer's name is written "@"."""
    return (SCRIPTS.parent / "phrases" / f"{kind}.txt").read_text(encoding="utf-8").splitlines()


def is_whole(turn: dict, start: float, end: float) -> bool:
    return max(abs(turn["start"] - start), abs(turn["end"] - end)) < SAME_SECONDS


def reworded(
    turn: dict, truth: dict, kinds: dict[str, int], fold: int, rng: np.random.Generator
) -> dict:
    """With one of that fold's phrases, which its wording model has not read, and an addressee."""
    weights = np.array([*kinds.values()])
    is_short = _seconds(turn) < 1.1 and kinds is NAMING
    kind = "name" if is_short else str(rng.choice(list(kinds), p=weights / weights.sum()))
    choices = ["@", "@?", "@.", "@!"] if kind == "name" else _of_fold(kind, fold)
    fitting = [text for text in choices if abs(len(text) / 16 - turn["end"] + turn["start"]) < 1]
    others = [seat for seat in truth["seats"] if seat != turn["speaker"]]
    if kinds is ANY and kind in ("to-group", "mentions") and not others:
        return turn
    if not fitting or ("@" in fitting[0] and not truth["name"]):
        return turn
    text = str(rng.choice(fitting))
    to = {
        "to-group": EVERYONE,
        "elsewhere": ["phone"],
        "mentions": [str(rng.choice(others or ["phone"]))],
        "calls": ["wearer"],
        "name": ["wearer"],
    }.get(kind) or [str(rng.choice(["wearer", *others]))]
    asks = kind in ("requests", "calls") or _ASKS.search(text)
    text = as_misheard(text, rng).replace("@", truth["name"] or "")
    return turn | {"text": text, "to": to, "act": "el.inf" if asks else "inf", "is_new": True}


def as_misheard(text: str, rng: np.random.Generator) -> str:
    text = text.replace(",", "") if rng.random() < LOSES_COMMAS else text
    return text.replace("?", ".") if rng.random() < LOSES_QUESTION_MARK else text


def as_pair(truth: dict) -> dict:
    """Few scripts have only two people. So all but the most talkative companion leave this one,
    and what that companion said to them is said to the wearer."""
    speakers = [turn["speaker"] for turn in truth["turns"]]
    seat, turns = max(truth["seats"], key=speakers.count), []
    for turn in (turn for turn in truth["turns"] if turn["speaker"] in ("wearer", seat)):
        if turn["speaker"] == "wearer":
            turns.append(turn | {"to": [seat]})
        elif turn["to"] == ["wearer"] or not set(turn["to"] or ()) & {*speakers} - {"phone"}:
            turns.append(turn)
        elif not (called_name(turn["text"]) or truth["name"] in turn["text"]):
            turns.append(turn | {"to": ["wearer"]})
    return truth | {"turns": turns, "seats": [seat]}


def with_words_of(turns: list[dict], speech: Speech) -> Speech:
    """Each clause that is one whole turn has that turn's words."""
    clauses = []
    for clause in speech.clauses:
        turn = next((turn for turn in turns if is_whole(turn, clause.start, clause.end)), None)
        clauses.append(replace(clause, text=turn["text"]) if turn and clause.text else clause)
    so_far, stretch = speech.so_far, speech.stretch
    for turn in turns if so_far else ():
        if turn.get("is_new") and abs(turn["start"] - stretch.start) < SAME_SECONDS:
            words, share = turn["text"].split(), (stretch.end - turn["start"]) / _seconds(turn)
            so_far = " ".join(words[: max(1, round(share * len(words)))])
    return replace(speech, clauses=tuple(clauses), so_far=so_far)


def _seconds(turn: dict) -> float:
    return max(turn["end"] - turn["start"], 0.1)


@cache
def _of_fold(kind: str, fold: int) -> list[str]:
    return [text for text in phrases(kind) if fold_of(text) == fold]
