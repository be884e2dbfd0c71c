"""Lays a session out along one axis, in per cent of its width."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sidecue_accessibility.heard import WEARER
from sidecue_backend.log.views import SessionLog

THINNEST = 0.2  # or a short turn in a long session could not be seen
TICKS = 4
SPAN_LANES = {"pause": "Paused", "gap": "Gaps", "words": "Words kept"}


@dataclass(frozen=True)
class Lane:
    name: str
    style: str
    bars: Sequence[tuple[float, float]] = ()  # left and width
    marks: Sequence[tuple[float, str]] = ()  # place and shape


@dataclass(frozen=True)
class Timeline:
    seconds: float
    lanes: list[Lane]
    ticks: list[datetime]


def lay_out(log: SessionLog, wearer: str) -> Timeline:
    seconds = max(log.seconds, 1.0)

    def place(time: float) -> float:
        return round(100 * min(time / seconds, 1), 2)

    def bars(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
        """Those that touch become one, so that a lane has a bounded number."""
        joined: list[list[float]] = []
        for start, end in spans:
            left = min(place(start), 100 - THINNEST)
            right = max(place(end), left + THINNEST)
            if joined and left <= joined[-1][1]:
                joined[-1][1] = max(joined[-1][1], right)
            else:
                joined.append([left, right])
        return [(left, round(right - left, 2)) for left, right in joined]

    speech: defaultdict[str | None, list[tuple[float, float]]] = defaultdict(list)
    for turn in log.turns:
        speech[turn.speaker].append((turn.start, turn.end))
    lanes = [
        Lane(log.name_of(speaker, wearer), (speaker or "someone").lower(), bars(speech[speaker]))
        for speaker in sorted(speech, key=lambda label: (label is None, label != WEARER, label))
    ]
    cues = [(place(cue.end), cue.verdict or "unmarked") for cue in log.cues]
    lanes.append(Lane("Cues", "cues", marks=cues))
    if bookmarks := [(place(s.start), "bookmark") for s in log.spans if s.kind == "bookmark"]:
        lanes.append(Lane("Bookmarks", "bookmarks", marks=bookmarks))
    for kind, name in SPAN_LANES.items():
        if spans := [(s.start, log.end_of(s)) for s in log.standing_spans if s.kind == kind]:
            lanes.append(Lane(name, kind, bars(spans)))
    return Timeline(seconds, lanes, [log.moment(seconds * at / TICKS) for at in range(TICKS + 1)])
