"""How well Sidecue is doing, by the wearer's marks. Nothing here scores the wearer."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import select

from sidecue_accessibility import thresholds
from sidecue_accessibility.settings import KINDS
from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import Account, Cue
from sidecue_backend.log import finding, looks
from sidecue_backend.log.views import View

WEEKS = 4
# These three are judgement. Nobody has measured how many wrong cues wearers will bear.
FEWEST_MARKS = 10
TOO_FEW_RIGHT = 0.75
NEARLY_ALL_RIGHT = 0.9
THRESHOLDS = {
    "addressed": thresholds.STATEMENT,
    "question": thresholds.QUESTION,
    "name": thresholds.NAME,
    "mentioned": thresholds.MENTIONED,
    "group": thresholds.GROUP,
    "next": thresholds.NEXT,
}


class Marked(NamedTuple):
    day: date
    kind: str
    confidence: float
    sensitivity: int
    verdict: str | None


class Tally(View):
    """Cues, by how the wearer marked them."""

    right: int
    wrong: int
    unmarked: int

    @classmethod
    def of(cls, verdicts: Iterable[str | None]) -> "Tally":
        count = list(verdicts).count
        return cls(right=count("right"), wrong=count("wrong"), unmarked=count(None))


class Suggestion(View):
    """A sensitivity that the marks speak for."""

    current: int
    sensitivity: int
    reason: str


class Score(View):
    """The marks of four weeks."""

    weeks: dict[date, Tally] = Field(description="By the week's first day.")
    kinds: dict[str, Tally]
    suggestion: Suggestion | None


def score(tx: Transaction, reader: Account, wearer: Account, last: date, zone: ZoneInfo) -> Score:
    starts = [last - timedelta(days=7 * back - 1) for back in range(WEEKS, 0, -1)]
    sessions = finding.between(reader, wearer, starts[0], last, zone).order_by(None).subquery()
    query = select(sessions.c.started_at, Cue.kind, Cue.confidence, Cue.sensitivity, Cue.verdict)
    query = query.join(Cue, Cue.session_id == sessions.c.id).order_by("started_at", Cue.start)
    cues = [Marked(row[0].astimezone(zone).date(), *row[1:]) for row in tx.execute(query)]
    looks.record(tx, reader, wearer.id, "overview")
    kinds = {kind: [cue.verdict for cue in cues if cue.kind == kind] for kind in KINDS}
    return Score(
        weeks={
            start: Tally.of(cue.verdict for cue in cues if 0 <= (cue.day - start).days < 7)
            for start in starts
        },
        kinds={kind: Tally.of(verdicts) for kind, verdicts in kinds.items() if verdicts},
        suggestion=suggest(cues),
    )


def suggest(cues: Sequence[Marked]) -> Suggestion | None:
    """One step from the sensitivity of the newest cue, going by the marks given at it."""
    if not cues:
        return None
    current = cues[-1].sensitivity
    marked = [cue for cue in cues if cue.verdict and cue.sensitivity == current]
    if len(marked) < FEWEST_MARKS:
        return None
    right = Tally.of(cue.verdict for cue in marked).right
    so_far = f"At sensitivity {current}, {right} of {len(marked)} marked cues were right."
    if right >= NEARLY_ALL_RIGHT * len(marked) and current + 1 in thresholds.SENSITIVITY_ODDS:
        reason = f"{so_far} At {current + 1}, Sidecue gives more cues, and more may be wrong."
        return Suggestion(current=current, sensitivity=current + 1, reason=reason)
    if right < TOO_FEW_RIGHT * len(marked) and current - 1 in thresholds.SENSITIVITY_ODDS:
        held = Tally.of(
            cue.verdict
            for cue in marked
            if cue.confidence < thresholds.at_sensitivity(THRESHOLDS[cue.kind], current - 1)
        )
        if held.wrong > held.right:
            reason = (
                f"{so_far} At {current - 1}, Sidecue would have held back {held.wrong} of the "
                f"wrong ones and {held.right} of the right ones."
            )
            return Suggestion(current=current, sensitivity=current - 1, reason=reason)
    return None
