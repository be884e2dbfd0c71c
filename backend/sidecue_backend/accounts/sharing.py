"""A wearer's invitations to caregivers. Revoking one deletes it, so it ends at once."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import or_, select, update

from sidecue_backend.accounts import codes
from sidecue_backend.accounts.people import tidy_name
from sidecue_backend.database import Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Session, Share
from sidecue_backend.errors import Missing, UsageError

INVITATION_DAYS = 7
MOST_SHARES = 200
RETRY = timedelta(minutes=10)
LAPSED = (
    "This invitation has been used or withdrawn, or is too old. "
    "If you accepted it, sign in to read what is shared. If not, ask for a new one."
)


def invite(
    tx: Transaction, wearer: Account, label: str, session: Session | None, words: bool
) -> tuple[Share, str]:
    """The share, and the code with which one person can accept it."""
    if len(of(tx, wearer)) >= MOST_SHARES:
        raise UsageError(f"A wearer may have {MOST_SHARES} invitations. Stop one first.")
    code = codes.new_secret()
    share = Share(
        wearer_id=wearer.id,
        session=session,
        label=tidy_name(label),
        words=words,
        code_sha256=codes.digest(code),
        expires_at=now() + timedelta(days=INVITATION_DAYS),
    )
    tx.add(share)
    tx.flush()
    return share, code


def invitation(tx: Transaction, code: str) -> Share:
    waiting = select(Share).where(Share.expires_at > now())
    if (share := tx.scalar(waiting.filter_by(code_sha256=codes.digest(code)))) is None:
        raise Missing(LAPSED)
    return share


def accepted(tx: Transaction, code: str, reader: Account) -> Share | None:
    """The share that this link led to, if the reader gave it or accepted it."""
    used = select(Share).filter_by(code_sha256=codes.digest(code), expires_at=None)
    return tx.scalar(used.where(or_(Share.wearer_id == reader.id, Share.caregiver_id == reader.id)))


def withdraw_twin(tx: Transaction, share: Share) -> None:
    """Withdraw the invitation of an earlier try, whose link never reached the wearer."""
    same = {name: getattr(share, name) for name in ("wearer_id", "session_id", "label", "words")}
    waiting = select(Share).filter_by(**same, caregiver_id=None).order_by(Share.id.desc())
    if twin := tx.scalar(waiting.where(Share.id < share.id, Share.created_at > now() - RETRY)):
        tx.delete(twin)


def accept(tx: Transaction, share: Share, caregiver: Account) -> None:
    if share.wearer_id == caregiver.id:
        raise UsageError("This is your own invitation. Send its link to the person it is for.")
    still_waiting = update(Share).where(Share.id == share.id, Share.caregiver_id.is_(None))
    taken = still_waiting.values(caregiver_id=caregiver.id, expires_at=None)
    if not tx.scalar(taken.returning(Share.id)):
        raise Missing(LAPSED)


def of(tx: Transaction, wearer: Account) -> Sequence[Share]:
    holds = or_(Share.expires_at.is_(None), Share.expires_at > now())
    return tx.scalars(select(Share).where(holds, Share.wearer_id == wearer.id).order_by("id")).all()


def revoke(tx: Transaction, wearer: Account, share_id: int) -> None:
    share = tx.get(Share, share_id)
    if share is None or share.wearer_id != wearer.id:
        raise Missing("There is no such invitation.")
    tx.delete(share)
