"""Finding sessions, by their days and by what is written in them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Select, or_, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import Account, Note, Player, Session, Share, Turn
from sidecue_backend.errors import UsageError
from sidecue_backend.log import access, looks, reading, views
from sidecue_backend.log.matching import Term, excerpt
from sidecue_backend.log.paging import Page, Paging, page_of

MOST_TERMS = 8
UTC = ZoneInfo("UTC")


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


def notes_between(
    reader: Account, wearer: Account, first: date, last: date, zone: ZoneInfo
) -> reading.Query:
    """Those written on these days or about a session of them, newest first, with its title."""
    start, end = (datetime.combine(day, time(), zone) for day in (first, last + timedelta(days=1)))
    is_then = [
        (moment >= start) & (moment < end) for moment in (Note.created_at, Session.started_at)
    ]
    notes = reading.notes(reader).add_columns(Session.title, Session.started_at)
    notes = notes.where(Session.wearer_id == wearer.id, access.readable(reader), or_(*is_then))
    return notes.order_by(None).order_by(Note.id.desc())


def search(
    tx: Transaction,
    reader: Account,
    wearer: Account,
    among: Select[Session],
    text: str,
    paging: Paging,
    zone: ZoneInfo = UTC,
) -> Page[views.Found]:
    """Each term must be in a session's title as it is listed, its device, names, notes or words."""
    if len(terms := [Term(typed) for typed in text.split()]) > MOST_TERMS:
        raise UsageError(f"A search may have {MOST_TERMS} words.")
    titles = _titles(tx, among, zone) if terms else {}
    for term in terms:
        titled = Session.id.in_([key for key, title in titles.items() if term.search(title)])
        elsewhere = (texts.exists() for texts in _texts(reader, term).values())
        among = among.where(or_(titled, term.is_in(Session.device), *elsewhere))
    sessions = page_of(tx, among, paging, lambda row: row[0])
    matches = _matches(tx, reader, sessions.items, titles, terms)
    items = [
        views.Found(**dict(summary), matches=matches[summary.id])
        for summary in reading.summaries(tx, reader, sessions.items)
    ]
    if terms:
        given = select(Share.id).filter_by(wearer_id=wearer.id, caregiver_id=reader.id, words=True)
        looks.record(tx, reader, wearer.id, "search", words=bool(tx.scalar(given.limit(1))))
    else:
        looks.record(tx, reader, wearer.id, "overview")
    return Page(items=items, total=sessions.total)


def _titles(tx: Transaction, among: Select[Session], zone: ZoneInfo) -> dict[str, str]:
    rows = tx.execute(among.with_only_columns(Session.id, Session.title, Session.started_at))
    return {key: title or views.default_title(started_at, zone) for key, title, started_at in rows}


def _texts(reader: Account, term: Term) -> dict[views.Place, reading.Query]:
    """Those with the term that the reader may read, of the session in the enclosing query."""
    names = select(Player.name).where(Player.session_id == Session.id, term.is_in(Player.name))
    notes = select(Note.text).where(Note.session_id == Session.id, term.is_in(Note.text))
    words = select(Turn.words).where(Turn.session_id == Session.id, term.is_in(Turn.words))
    return {
        "name": names,
        "note": notes.where(access.readable_note(reader)),
        "words": words.where(access.readable(reader, words=True)),
    }


def _matches(
    tx: Transaction,
    reader: Account,
    sessions: Sequence[Session],
    titles: dict[str, str],
    terms: Sequence[Term],
) -> dict[str, list[views.Match]]:
    """By session, the first place in which each term is."""
    matches: defaultdict[str, list[views.Match]] = defaultdict(list)
    listed = Session.id.in_([session.id for session in sessions])
    for term in terms:
        texts = _texts(reader, term)
        firsts = (query.limit(1).scalar_subquery() for query in texts.values())
        places: list[views.Place] = ["title", *texts, "device"]
        for key, *found in tx.execute(select(Session.id, *firsts, Session.device).where(listed)):
            for place, text in zip(places, [titles.get(key), *found], strict=True):
                if text and term.search(text):
                    match = views.Match(place=place, parts=excerpt(text, terms))
                    matches[key] += [match] * (match not in matches[key])
                    break
    return matches
