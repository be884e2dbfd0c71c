"""How long things are kept, and deleting them when that is up."""

import asyncio
import logging
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.exc import SQLAlchemyError

from sidecue_backend.database import Database, Transaction, cause
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Code, Guess, Look, Session, Share

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600  # what has expired is unreadable at once, whenever it is swept
LOOK_DAYS = 90


def expiry_of(session: Session, keep_days: int | None) -> datetime | None:
    if session.is_kept or keep_days is None:
        return None
    return session.started_at + timedelta(days=keep_days)


def keep_for(tx: Transaction, wearer: Account, days: int | None) -> None:
    """It holds for past sessions too, but brings back none that has expired."""
    wearer.keep_days = days
    for session in tx.scalars(select(Session).filter_by(wearer_id=wearer.id)):
        if session.expires_at is None or session.expires_at > now():
            session.expires_at = expiry_of(session, days)


def sweep(database: Database) -> None:
    with database.begin() as tx:
        for table in (Code, Guess, Share):
            tx.execute(delete(table).where(table.expires_at <= now()))
        tx.execute(delete(Look).where(Look.at <= now() - timedelta(days=LOOK_DAYS)))
        expired = delete(Session).where(Session.expires_at <= now()).returning(Session.id)
        is_any_gone = bool(tx.scalars(expired).all())
    if is_any_gone:
        database.scrub()


async def keep_sweeping(database: Database) -> None:
    while True:
        try:
            await asyncio.to_thread(sweep, database)
        except SQLAlchemyError as error:
            log.error("Cannot delete what has expired: %s", cause(error))
        await asyncio.sleep(SWEEP_SECONDS)
