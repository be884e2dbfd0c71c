"""Reading one session."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, exists, func, null, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Cue, Note, Player, Session, Span, Turn
from sidecue_backend.log import access, looks, views

Query = Select[*tuple[Any, ...]]


def summaries(tx: Transaction, reader: Account, sessions: Sequence[Session]) -> list[views.Summary]:
    ids = [session.id for session in sessions]
    cues = select(func.count()).where(Cue.session_id == Session.id)
    bookmarks = select(func.count()).where(Span.session_id == Session.id, Span.kind == "bookmark")
    words = exists().where(Turn.session_id == Session.id, Turn.words.is_not(None))
    facts = select(
        Session.id,
        cues.scalar_subquery().label("cue_count"),
        bookmarks.scalar_subquery().label("bookmark_count"),
        (access.readable(reader, words=True) & words).label("has_words"),
    )
    found = {row.id: row._asdict() for row in tx.execute(facts.where(Session.id.in_(ids)))}
    names: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for player in tx.scalars(select(Player).where(Player.session_id.in_(ids)).order_by("label")):
        names[player.session_id][player.label] = player.name
    return [
        views.Summary.model_validate(
            vars(session)
            | found[session.id]
            | {"players": names[session.id], "state": _state(session)}
        )
        for session in sessions
        if session.id in found
    ]


def open_session(
    tx: Transaction, reader: Account, session_id: str, what: looks.What = "session"
) -> views.Summary:
    """Checks the reader's right to it, and records the look. The queries below rest on that."""
    [summary] = summaries(tx, reader, [access.to_read(tx, reader, session_id)])
    looks.record(tx, reader, summary.wearer_id, what, summary.id, summary.has_words)
    return summary


def turns(summary: views.Summary) -> Query:
    words = Turn.words if summary.has_words else null().label("words")
    query = select(Turn.id, Turn.start, Turn.end, Turn.speaker, words)
    return query.where(Turn.session_id == summary.id).order_by(Turn.start, Turn.id)


def cues(summary: views.Summary) -> Query:
    return select(Cue.__table__).filter_by(session_id=summary.id).order_by(Cue.start, Cue.id)


def spans(summary: views.Summary) -> Query:
    return select(Span.__table__).filter_by(session_id=summary.id).order_by(Span.start, Span.number)


def notes(reader: Account) -> Query:
    """Of any session: narrow it to those that the reader may read."""
    query = select(Note.__table__, Account.name.label("author")).select_from(Note)
    query = query.join(Session).join(Account, Account.id == Note.author_id)
    return query.where(access.readable_note(reader)).order_by(Note.id)


def whole(
    tx: Transaction, reader: Account, session_id: str, what: looks.What = "session"
) -> views.SessionLog:
    summary = open_session(tx, reader, session_id, what)
    parts = {
        "turns": turns(summary),
        "cues": cues(summary),
        "spans": spans(summary),
        "notes": notes(reader).where(Note.session_id == summary.id),
    }
    rows = {name: [row._asdict() for row in tx.execute(query)] for name, query in parts.items()}
    wearer = tx.get_one(Account, summary.wearer_id).name
    return views.SessionLog.model_validate(dict(summary) | rows | {"wearer": wearer})


def _state(session: Session) -> str:
    if session.live_until is not None and session.live_until > now():
        return "live"
    return "finished" if session.is_complete else "interrupted"
