"""The wearer's record of who looked at what."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import Select, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Look

What = Literal["overview", "search", "session", "download"]
SAME_VISIT = timedelta(minutes=10)


def record(
    tx: Transaction,
    reader: Account,
    wearer_id: int,
    what: What,
    session_id: str | None = None,
    words: bool = False,
) -> None:
    """It shares the reading's transaction, so what cannot be recorded is not read."""
    if reader.id == wearer_id:
        return
    look = {"wearer_id": wearer_id, "reader": reader.name, "what": what}
    details = {"session_id": session_id, "words": words}
    recent = select(Look.id).where(Look.at > now() - SAME_VISIT)
    if not tx.scalar(recent.filter_by(**look, **details).limit(1)):
        tx.add(Look(**look, **details))


def at(wearer: Account) -> Select[Look]:
    return select(Look).filter_by(wearer_id=wearer.id).order_by(Look.id.desc())
