"""Follows one session, and turns what the log keeps of it into statements for the writer."""

from collections import Counter, deque
from itertools import count

from sqlalchemy import Executable, ScalarSelect, delete, insert, literal, select, update

from sidecue_backend.database import tables
from sidecue_backend.database.columns import AnyText, now
from sidecue_backend.log.views import SpanKind
from sidecue_backend.session.turns import Reworded
from sidecue_backend.stream.observer import Ended, Gap, Noted, Opening
from sidecue_bridge import protocol

MOST_WAITING = 5000  # statements: some hours of talk, while the database is away
MOST_SPANS = 5000  # of each kind, so that no kind can crowd out another
NO_MORE: dict[SpanKind, str] = {
    "bookmark": "bookmarks",
    "pause": "pauses",
    "gap": "gaps",
    "words": "consents, so words are not being kept",
}


class Recorder:
    """`note` runs on the event loop and only appends. The writer's thread only takes."""

    def __init__(self, opening: Opening) -> None:
        self.opening, self.started_at = opening, now()
        self.waiting: deque[Executable] = deque()
        self.seconds = 0.0
        self.ended: Ended | None = None
        self._id = opening.session
        self._settings = protocol.Settings()
        self._span_numbers = count(1)
        self._span_counts = Counter[SpanKind]()
        self._open_spans: dict[SpanKind, int] = {}
        self._words_from: float | None = None
        self._full_since: float | None = None

    def note(self, time: float, event: Noted) -> None:
        if not isinstance(event, protocol.Action):  # whose time is the client's word
            self.seconds = max(self.seconds, time)
        is_full = len(self.waiting) >= MOST_WAITING and not isinstance(event, Ended)
        if is_full and self._full_since is None:
            self._full_since = time
        elif not is_full and self._full_since is not None:
            self._span("gap", self._full_since, time, "unlogged")
            self._full_since = None
        # Consents and pauses count even when there is no room to log anything else.
        if isinstance(event, protocol.KeepWords) and not event.keep:
            self._words_from = None
            self._close("words", time)
        elif isinstance(event, protocol.Continue):
            self._close("pause", time)
        elif not is_full or isinstance(event, protocol.KeepWords | protocol.Pause):
            self._record(time, event)

    @property
    def words_span(self) -> int | None:
        """The number of the consent under which words are being kept."""
        return self._open_spans.get("words")

    def _is_agreed(self, start: float) -> bool:
        return self._words_from is not None and start >= self._words_from

    def _unless_deleted(self, words: str) -> ScalarSelect[str] | None:
        """The wearer may delete the session's words while these wait to be written."""
        span = select(literal(words, AnyText)).select_from(tables.Span)
        key = {"session_id": self._id, "number": self.words_span}
        return span.filter_by(**key, cause=None).scalar_subquery() if words else None

    def _record(self, time: float, event: Noted) -> None:
        match event:
            case protocol.Turn():
                words = self._unless_deleted(event.text) if self._is_agreed(event.start) else None
                fields = event.model_dump(include={"id", "start", "end", "speaker"})
                self._insert(tables.Turn, **fields, words=words)
                self.seconds = max(self.seconds, event.end)
            case Reworded() if self._is_agreed(event.start):
                self._update(
                    tables.Turn, {"id": event.turn}, words=self._unless_deleted(event.text)
                )
            case protocol.Cue():
                kept = {"id", "turn", "kind", "speaker", "start", "end", "confidence", "reasons"}
                sensitivity = self._settings.wearer.sensitivity
                self._insert(tables.Cue, **event.model_dump(include=kept), sensitivity=sensitivity)
            case protocol.Shown() | protocol.Dismiss():
                self._update(tables.Cue, {"id": event.cue}, shown=True)
            case protocol.Verdict():
                verdict = "right" if event.right else "wrong"
                self._update(tables.Cue, {"id": event.cue}, verdict=verdict)
            case protocol.Merge():
                for table in (tables.Turn, tables.Cue):
                    self._update(table, {"speaker": event.source}, speaker=event.into)
                self._name(event.source, None)
            case protocol.Settings():
                before, self._settings = self._settings.players, event
                for label in before | event.players:
                    if before.get(label) != event.players.get(label):
                        self._name(label, event.players.get(label))
            case protocol.Bookmark():
                self._span("bookmark", time, time, "missed" if event.missed else None)
            case protocol.Pause():
                self._open("pause", time)
            case protocol.KeepWords(consent=True) if self._words_from is None:
                if self._open("words", time):
                    self._words_from = time
                else:
                    self.opening.stop_words()
            case Gap():
                self._span("gap", event.start, event.end, event.cause)
            case Ended():
                self.ended = event

    def _span(
        self, kind: SpanKind, start: float, end: float | None, cause: str | None = None
    ) -> int | None:
        self._span_counts[kind] += 1
        if self._span_counts[kind] > MOST_SPANS:
            message = f"This session's log has no room for more {NO_MORE[kind]}."
            self.opening.post(protocol.Error(code="log_full", message=message))
            return None
        number = next(self._span_numbers)
        times = {"start": round(start, 2), "end": end and round(end, 2), "created_at": now()}
        self._insert(tables.Span, number=number, kind=kind, cause=cause, **times)
        return number

    def _open(self, kind: SpanKind, time: float) -> bool:
        if kind in self._open_spans or (number := self._span(kind, time, None)) is None:
            return False
        self._open_spans[kind] = number
        return True

    def _close(self, kind: SpanKind, time: float) -> None:
        if number := self._open_spans.pop(kind, None):
            self._update(tables.Span, {"number": number}, end=round(time, 2))

    def _name(self, label: str, name: str | None) -> None:
        self.waiting.append(delete(tables.Player).filter_by(session_id=self._id, label=label))
        if name is not None:
            self._insert(tables.Player, label=label, name=name)

    def _insert(self, table: type[tables.Table], **values: object) -> None:
        self.waiting.append(insert(table).values(session_id=self._id, **values))

    def _update(self, table: type[tables.Table], key: dict[str, object], **values: object) -> None:
        self.waiting.append(update(table).filter_by(session_id=self._id, **key).values(**values))
