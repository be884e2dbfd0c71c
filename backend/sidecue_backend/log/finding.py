"""Finding sessions, by their days and by what is written in them."""

import re
from datetime import date, datetime, time, timedelta
from unicodedata import normalize
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, exists, or_, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import Account, Note, Player, Session, Share, Turn
from sidecue_backend.errors import UsageError
from sidecue_backend.log import access, looks, reading, views
from sidecue_backend.log.paging import Page, Paging, page_of

MOST_TERMS = 8


def between(
    reader: Account, wearer: Account, first: date | None, last: date | None, zone: ZoneInfo
) -> Select[Session]:
    """The sessions that began on these days or between them, newest first."""
    if first and last and first > last:
        raise UsageError("The first day is after the last.")
    query = select(Session).where(Session.wearer_id == wearer.id, access.readable(reader))
    if first:
        query = query.where(Session.started_at >= datetime.combine(first, time(), zone))
    if last:
        next_day = last + timedelta(days=1)
        query = query.where(Session.started_at < datetime.combine(next_day, time(), zone))
    return query.order_by(Session.started_at.desc(), Session.id)


def search(
    tx: Transaction,
    reader: Account,
    wearer: Account,
    among: Select[Session],
    text: str,
    paging: Paging,
) -> Page[views.Summary]:
    """Each term must be in a session's title, device, names, notes or words."""
    if len(terms := text.split()) > MOST_TERMS:
        raise UsageError(f"A search may have {MOST_TERMS} words.")
    query = among.where(*(_mentions(reader, term) for term in terms))
    sessions = page_of(tx, query, paging, lambda row: row[0])
    items = reading.summaries(tx, reader, sessions.items)
    if terms:
        given = select(Share.id).filter_by(wearer_id=wearer.id, caregiver_id=reader.id, words=True)
        looks.record(tx, reader, wearer.id, "search", words=bool(tx.scalar(given.limit(1))))
    else:
        looks.record(tx, reader, wearer.id, "overview")
    return Page(items=items, total=sessions.total)


def _mentions(reader: Account, term: str) -> ColumnElement[bool]:
    term = term.replace("\u2019", "'")  # phones curl the apostrophe, and the recogniser does not

    def has(column: SQLColumnExpression[str | None]) -> ColumnElement[bool]:
        if term.isascii() and "'" not in term:
            return column.icontains(term, autoescape=True)
        # SQLite's LIKE knows the cases of ASCII alone, and its patterns call Python for each row.
        letters = normalize("NFC", term)
        is_near = column.icontains(re.sub("[^A-Za-z0-9]+", "%", letters))
        return is_near & column.regexp_match("".join(map(_any_spelling, letters)))

    in_note = exists().where(
        Note.session_id == Session.id, has(Note.text), access.readable_note(reader)
    )
    in_words = exists().where(Turn.session_id == Session.id, has(Turn.words))
    return or_(
        has(Session.title),
        has(Session.device),
        exists().where(Player.session_id == Session.id, has(Player.name)),
        in_note,
        access.readable(reader, words=True) & in_words,
    )


def _any_spelling(letter: str) -> str:
    """A pattern for it in either case, with its accent joined or apart."""
    cases = {letter, letter.lower()[0], letter.upper()[0], letter.replace("'", "\u2019")}
    spellings = cases | {normalize("NFD", each) for each in cases}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings)))})"
