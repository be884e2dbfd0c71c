"""The log as its readers get it, in the pages, the REST API and the exports alike."""

from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from sidecue_accessibility import wording
from sidecue_accessibility.heard import WEARER

SpanKind = Literal["bookmark", "pause", "gap", "words"]
Verdict = Literal["right", "wrong"]
Place = Literal["title", "device", "name", "note", "words"]

DELETED = "deleted"  # the cause of a span of words that are gone
NO_SIGN = "judged from the talk before it, with no clear sign such as your name"


class View(BaseModel):
    model_config = ConfigDict(from_attributes=True, frozen=True)


class Turn(View):
    """One clause of speech. Times in a session are seconds from its start."""

    id: str
    start: float
    end: float
    speaker: str | None = Field(description="Player0 is the wearer. Null where Sidecue was unsure.")
    words: str | None = Field(description="Null unless they were kept, and shared with you.")


class Cue(View):
    """A cue that Sidecue sent."""

    id: str
    turn: str
    kind: str
    speaker: str | None
    start: float
    end: float
    confidence: float
    reasons: list[str] = Field(description='What could be observed, such as "said your name".')
    sensitivity: int
    shown: bool = Field(description="Whether the device reported that it reached the wearer.")
    verdict: Verdict | None

    @property
    def why(self) -> str:
        return ", ".join(self.reasons) or NO_SIGN


class Span(View):
    """A bookmark, a pause, a gap, or a time for which the wearer confirmed consent to words."""

    number: int
    kind: SpanKind
    cause: str | None = Field(
        description="Of a gap: lost, zeros, skipped or unlogged. Of words: deleted, once they are. "
        "Of a bookmark: missed, where the wearer marked that no cue came."
    )
    start: float
    end: float | None = Field(description="Null runs to the end of the session.")
    created_at: datetime


class Note(View):
    """A caregiver's note is for the wearer. The wearer's is for all who can read the session."""

    id: int
    author: str
    author_id: int
    time: float | None = Field(description="The moment that it is about, if any.")
    text: str
    created_at: datetime


class Summary(View):
    """A session, without its events."""

    id: str
    wearer_id: int
    title: str | None
    device: str
    started_at: datetime
    seconds: float
    state: Literal["live", "finished", "interrupted"]
    expires_at: datetime | None
    is_kept: bool = Field(description="Whether the wearer keeps it, however old it gets.")
    has_words: bool = Field(description="Whether it has words that you may read.")
    players: dict[str, str] = Field(description="The names that the wearer gave, by label.")
    cue_count: int
    bookmark_count: int

    def name_of(self, speaker: str | None, wearer: str) -> str:
        if speaker is None:
            return wording.SOMEONE
        return wearer if speaker == WEARER else self.players.get(speaker, speaker)

    def text_of(self, cue: Cue) -> str:
        """As the wearer read it, but with today's names."""
        if cue.speaker == WEARER:
            return wording.OWN_VOICE
        templates: dict[str, str] = {str(kind): text for kind, text in wording.CUES.items()}
        return templates[cue.kind].format(self.name_of(cue.speaker, WEARER))

    def end_of(self, span: Span) -> float:
        return max(span.start, self.seconds if span.end is None else span.end)

    def moment(self, seconds: float) -> datetime:
        return self.started_at + timedelta(seconds=seconds)


class Match(View):
    """Where a search found one or more of its words."""

    place: Place
    parts: list[str] = Field(description="Joined, an excerpt. Those at odd indexes matched.")


class Found(Summary):
    """A session in a list."""

    matches: list[Match]


class SessionLog(Summary):
    """All of a session."""

    wearer: str
    turns: list[Turn]
    cues: list[Cue]
    spans: list[Span]
    notes: list[Note]

    @property
    def standing_spans(self) -> list[Span]:
        """All but the consents whose words have been deleted."""
        return [span for span in self.spans if span.cause != DELETED]


def default_title(started_at: datetime, zone: ZoneInfo) -> str:
    local = started_at.astimezone(zone)
    part = "morning" if local.hour < 12 else "afternoon" if local.hour < 18 else "evening"
    return f"{local:%A} {part}"
