"""Scores what a client received against a recording's labels, from sound and pixels to cues."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sidecue_models.datasets.recordings import EVERYONE, LabelledTurn
from sidecue_models.people.players import WEARER, label

Message = Mapping[str, Any]  # as on the wire, with `received` if it was played in real time
Scene = tuple[Sequence[LabelledTurn], Iterable[Message]]

PERSONAL_KINDS = ("addressed", "question", "name")
LONGEST_SPAN_SECONDS = 4  # only the end of a longer span counts
LATEST_SECONDS = 3
STILL_CUED_SECONDS = 8  # the same speaker's question this soon after a right cue needs no other


def score(scenes: Iterable[Scene]) -> dict[str, float | None]:
    """Pooled over the scenes."""
    n, delays = defaultdict[str, float](float), list[float]()
    for turns, messages in scenes:
        told = after_merges(messages)
        seats = _count_speech(turns, [m for m in told if m["type"] == "turn"], n)
        cued: list[LabelledTurn] = []
        for cue in (m for m in told if m.get("kind") in PERSONAL_KINDS):
            n["cues"] += 1
            if not (turn := _behind(cue, turns)) or not _is_for_wearer(turn) or turn in cued:
                continue
            if "received" in cue:
                delays.append(cue["received"] - turn.end)
                if delays[-1] > LATEST_SECONDS:
                    continue
            cued.append(turn)
            n["right"] += 1
            n["named"] += cue["speaker"] is not None
            n["named right"] += seats.get(cue["speaker"]) == turn.speaker
        for question in (t for t in turns if t.is_question and _is_for_wearer(t)):
            n["questions"] += 1
            n["caught"] += any(
                t.speaker == question.speaker
                and t.start <= question.start <= t.end + STILL_CUED_SECONDS
                for t in cued
            )

    def share(part: str, whole: str) -> float | None:
        return round(n[part] / n[whole], 3) if n[whole] else None

    def delay(rank: float) -> float | None:
        return round(sorted(delays)[int(rank * (len(delays) - 1) + 0.5)], 2) if delays else None

    return {
        "cues": int(n["cues"]),
        "questions": int(n["questions"]),
        "precision": share("right", "cues"),
        "question_recall": share("caught", "questions"),
        "delay_p50": delay(0.5),
        "delay_p95": delay(0.95),
        "speech_heard": share("covered", "spoken"),
        "speaker_accuracy": share("matched", "heard"),
        "cues_with_speaker": share("named", "right"),
        "cue_speaker_accuracy": share("named right", "named"),
    }


def _is_for_wearer(turn: LabelledTurn) -> bool:
    is_to_all = len(turn.to) >= 3 or EVERYONE in turn.to
    return turn.speaker != "wearer" and "wearer" in turn.to and not is_to_all


def _overlap(start: float, end: float, turn: LabelledTurn) -> float:
    return max(0.0, min(end, turn.end) - max(start, turn.start))


def after_merges(messages: Iterable[Message]) -> list[Message]:
    """The turns and cues, each with the label that its speaker ended up with."""
    kept: list[Message] = []
    for message in messages:
        if message["type"] == "merge":
            moved = {"speaker": message["into"]}
            kept = [{**m, **moved} if m["speaker"] == message["from"] else m for m in kept]
        elif message["type"] in ("turn", "cue"):
            kept.append(message)
    return kept


def _count_speech(
    turns: Sequence[LabelledTurn], heard: Sequence[Message], n: dict[str, float]
) -> dict[str, str]:
    """Add the seconds spoken, heard and labelled right. Gives each label's seat."""
    seconds: Counter[tuple[str, str]] = Counter()
    for message in heard:
        spans = defaultdict[tuple[str, str], float](float)
        for turn in turns:
            spans[message["speaker"], turn.speaker] += _overlap(
                message["start"], message["end"], turn
            )
        n["heard"] += max(spans.values(), default=0)
        seconds.update(spans)
    for turn in turns:
        n["spoken"] += (length := turn.end - turn.start)
        n["covered"] += min(length, sum(_overlap(m["start"], m["end"], turn) for m in heard))
    seats = {label(WEARER): "wearer"}
    for (player, seat), _ in seconds.most_common():
        if player and player not in seats and seat not in seats.values():
            seats[player] = seat
    n["matched"] += sum(seconds[pair] for pair in seats.items())
    return seats


def _behind(cue: Message, turns: Sequence[LabelledTurn]) -> LabelledTurn | None:
    start, end = max(cue["start"], cue["end"] - LONGEST_SPAN_SECONDS), cue["end"]

    def likeness(turn: LabelledTurn) -> float:
        shared: float = _overlap(start, end, turn)
        return shared / float(end - start + turn.end - turn.start - shared)

    return max((t for t in turns if _overlap(start, end, t)), key=likeness, default=None)
