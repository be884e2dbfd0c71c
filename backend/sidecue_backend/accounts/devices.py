"""A wearer's devices. Each has a token, which lets it stream and does not let it read the log."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from sidecue_backend.accounts import codes
from sidecue_backend.accounts.people import tidy_name
from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import Account, Device
from sidecue_backend.errors import Missing, UsageError

MOST_DEVICES = 1000


def add(tx: Transaction, wearer: Account, name: str) -> str:
    """The new device's token."""
    if len(of(tx, wearer)) >= MOST_DEVICES:
        raise UsageError(f"A wearer may have {MOST_DEVICES} devices. Remove one first.")
    token = f"sc_{codes.new_secret()}"  # the prefix keeps it from looking like a flag
    tx.add(Device(wearer_id=wearer.id, name=tidy_name(name), token_sha256=codes.digest(token)))
    return token


def find(tx: Transaction, token: str) -> Device | None:
    return tx.scalar(select(Device).filter_by(token_sha256=codes.digest(token)))


def pair(tx: Transaction, code: str, name: str, held: Iterable[str] = ()) -> tuple[str, Account]:
    """A device that holds a token of this wearer's keeps it, and is not listed twice."""
    if (spent := codes.spend(tx, "pairing", code)) is None:
        raise Missing("This pairing link has been used, or is too old. Make a new one.")
    wearer = tx.get_one(Account, spent.account_id)
    for token in held:
        if (device := find(tx, token)) and device.wearer_id == wearer.id:
            return token, wearer
    return add(tx, wearer, name), wearer


def of(tx: Transaction, wearer: Account) -> Sequence[Device]:
    return tx.scalars(select(Device).filter_by(wearer_id=wearer.id).order_by(Device.id)).all()


def revoke(tx: Transaction, wearer: Account, device_id: int) -> None:
    """Every server notices within a second, and ends the device's live session."""
    device = tx.get(Device, device_id)
    if device is None or device.wearer_id != wearer.id:
        raise Missing("There is no such device.")
    tx.delete(device)
