"""Who may read what. Every query of the log takes its conditions from here."""

from sqlalchemy import ColumnElement, and_, exists, or_, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Note, Session, Share
from sidecue_backend.errors import Forbidden, Missing


def readable(reader: Account, *, words: bool = False) -> ColumnElement[bool]:
    """The reader's own sessions, and those shared with them that are over."""
    is_over = or_(Session.live_until.is_(None), Session.live_until <= now())
    return and_(
        or_(Session.expires_at.is_(None), Session.expires_at > now()),
        or_(Session.wearer_id == reader.id, and_(_is_shared(reader, words), is_over)),
    )


def _is_shared(reader: Account, words: bool = False) -> ColumnElement[bool]:
    shared = exists().where(
        Share.caregiver_id == reader.id,
        Share.wearer_id == Session.wearer_id,
        or_(Share.session_id.is_(None), Share.session_id == Session.id),
        *[Share.words] * words,
    )
    return shared.correlate(Session)


def readable_note(reader: Account) -> ColumnElement[bool]:
    """Not another caregiver's, who may quote words that this one was not given."""
    return or_(
        Session.wearer_id == reader.id,
        Note.author_id == reader.id,
        Note.author_id == Session.wearer_id,
    )


def to_read(tx: Transaction, reader: Account, session_id: str) -> Session:
    session = tx.scalar(select(Session).where(Session.id == session_id, readable(reader)))
    if session is not None:
        return session
    live = select(Session.id).where(Session.id == session_id, Session.live_until > now())
    if tx.scalar(live.where(_is_shared(reader))):
        raise Missing("This session is still going. Open this page again once it is over.")
    raise Missing("This session does not exist, has expired, or is not shared with you.")


def to_change(tx: Transaction, reader: Account, session_id: str) -> Session:
    if (session := to_read(tx, reader, session_id)).wearer_id != reader.id:
        raise Forbidden("Only the wearer can change a session.")
    return session


def wearers_of(tx: Transaction, reader: Account) -> list[Account]:
    """Whose logs the reader may open, their own first."""
    sharing = select(Share.wearer_id).filter_by(caregiver_id=reader.id)
    others = select(Account).where(Account.id.in_(sharing)).order_by(Account.folded_name)
    return [reader] * reader.is_wearer + [*tx.scalars(others)]


def wearer_to_read(tx: Transaction, reader: Account, wearer_id: int | None) -> Account:
    """With no ID, the first that the reader may open."""
    for wearer in wearers_of(tx, reader):
        if wearer_id in (None, wearer.id):
            return wearer
    raise Missing("Nothing is shared with you. The wearer decides what to share, and for how long.")
