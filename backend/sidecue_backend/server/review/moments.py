"""A session as a list of what happened, each with the words and notes that belong to it."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from sidecue_backend.log.views import Cue, Note, SessionLog, Span, Turn

TURNS_BEFORE, TURNS_AFTER = 3, 1  # the first counts the turn at the moment itself
NEAR_SECONDS = 20


@dataclass
class Moment:
    id: str
    time: float
    cue: Cue | None = None
    span: Span | None = None
    around: list[Turn] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def is_bookmark(self) -> bool:
        return self.span is not None and self.span.kind == "bookmark"


def moments_of(log: SessionLog) -> tuple[list[Moment], list[Note]]:
    """In order of time, and then the notes that belong to none of them."""
    moments = [Moment(f"cue-{cue.id}", cue.start, cue=cue) for cue in log.cues]
    moments += [Moment(f"span-{span.number}", span.start, span=span) for span in log.spans]
    moments.sort(key=lambda moment: moment.time)
    spoken = [turn for turn in log.turns if turn.words]
    notes: defaultdict[float | None, list[Note]] = defaultdict(list)
    for note in log.notes:
        notes[note.time].append(note)
    for moment in moments:
        if moment.cue or moment.is_bookmark:
            at = bisect_right(spoken, moment.time, key=lambda turn: turn.start)
            until = moment.cue.end if moment.cue else moment.time
            moment.around = [
                turn
                for turn in spoken[max(0, at - TURNS_BEFORE) : at + TURNS_AFTER]
                if turn.end > moment.time - NEAR_SECONDS and turn.start < until + NEAR_SECONDS
            ]
            moment.notes = notes.pop(moment.time, [])
    return moments, [note for note in log.notes if note.time in notes]


def heard_seconds(log: SessionLog) -> float:
    """Pauses and gaps aside. What was heard and could not be logged counts as heard."""
    missed = [s for s in log.spans if s.kind in ("pause", "gap") and s.cause != "unlogged"]
    return max(0.0, log.seconds - sum(log.end_of(span) - span.start for span in missed))
