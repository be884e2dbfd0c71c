"""What the wearer changes in a session afterwards, and the notes that any reader adds."""

from sqlalchemy import delete, func, select, update

from sidecue_backend.accounts.people import tidy_name
from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import Account, Cue, Note, Player, Session, Span, Turn
from sidecue_backend.errors import Forbidden, Missing, UsageError
from sidecue_backend.log import access, views
from sidecue_backend.log.expiry import expiry_of

LONGEST_NOTE = 2000
MOST_NOTES = 500  # by one author in one session


def retitle(session: Session, title: str) -> None:
    session.title = tidy_name(title) if title.strip() else None


def keep(session: Session, is_kept: bool) -> None:
    session.is_kept = is_kept
    session.expires_at = expiry_of(session, session.wearer.keep_days)


def rename(tx: Transaction, session: Session, label: str, name: str) -> None:
    """An empty name gives the player their label back."""
    tx.execute(delete(Player).filter_by(session_id=session.id, label=label))
    if name.strip():
        tx.add(Player(session_id=session.id, label=label, name=tidy_name(name)))


def mark(tx: Transaction, session: Session, cue_id: str, verdict: views.Verdict | None) -> Cue:
    if (cue := tx.get(Cue, (session.id, cue_id))) is None:
        raise Missing("This session has no such cue.")
    cue.verdict = verdict
    return cue


def forget_words(tx: Transaction, session: Session) -> None:
    """A live session stops keeping them too: the writer reads the mark on their span."""
    tx.refresh(
        session, with_for_update=True
    )  # so that the writer's round is wholly before or after
    consents = update(Span).filter_by(session_id=session.id, kind="words")
    tx.execute(consents.values(cause=views.DELETED, end=func.coalesce(Span.end, session.seconds)))
    tx.execute(update(Turn).filter_by(session_id=session.id).values(words=None))


def add_note(
    tx: Transaction, author: Account, session_id: str, text: str, time: float | None
) -> views.Note:
    session = access.to_read(tx, author, session_id)
    if not text.strip():
        raise UsageError("The note is empty.")
    written = select(func.count(Note.id)).filter_by(session_id=session.id, author_id=author.id)
    if tx.execute(written).scalar_one() >= MOST_NOTES:
        raise UsageError(f"One person may write {MOST_NOTES} notes in a session.")
    tx.add(note := Note(session_id=session.id, author_id=author.id, time=time, text=text.strip()))
    tx.flush()
    return views.Note.model_validate(vars(note) | {"author": author.name})


def same_note(
    tx: Transaction, author: Account, session_id: str, text: str, time: float | None
) -> views.Note | None:
    """One with this text and time that the author has written already."""
    session = access.to_read(tx, author, session_id)
    theirs = select(Note).filter_by(session_id=session.id, author_id=author.id)
    if (note := tx.scalar(theirs.filter_by(text=text.strip(), time=time).limit(1))) is None:
        return None
    return views.Note.model_validate(vars(note) | {"author": author.name})


def delete_note(tx: Transaction, reader: Account, session_id: str, note_id: int) -> None:
    session, note = access.to_read(tx, reader, session_id), tx.get(Note, note_id)
    if note is None or note.session_id != session.id:
        raise Missing("This session has no such note.")
    if reader.id not in (note.author_id, session.wearer_id):
        raise Forbidden("Only its author and the wearer can delete a note.")
    tx.delete(note)
