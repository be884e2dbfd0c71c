"""The first start, at which the server's owner makes their account."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, select, update

from sidecue_backend.accounts import codes, devices, people
from sidecue_backend.database import Database, Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Code, Device, Session
from sidecue_backend.errors import Missing

SETUP_PATH = "/review/setup"
PLACEHOLDER = "Sidecue demo"  # holds the demo's sessions until there is an owner
DEMO_DEVICE = "Synthetic demo"


def owner(tx: Transaction) -> Account | None:
    can_sign_in = select(Account).where(Account.is_wearer, Account.password_hash.is_not(None))
    return tx.scalar(can_sign_in.order_by(Account.id).limit(1))


def first_start_path(database: Database) -> str | None:
    """Where the owner makes their account, or None when they have."""
    with database.begin() as tx:
        return None if owner(tx) else f"{SETUP_PATH}/{codes.issue(tx, 'setup')}"


def has_link(tx: Transaction) -> bool:
    """Whether the link of a first start is still good."""
    waiting = select(Code).where(Code.purpose == "setup", Code.expires_at > now())
    return tx.scalar(waiting.limit(1)) is not None


def check_link(tx: Transaction, code: str) -> None:
    if owner(tx) or not codes.find(tx, "setup", code):
        raise Missing("This link has been used, or is too old. Sign in, or start Sidecue again.")


def make_owner(tx: Transaction, code: str, name: str, password: str) -> Account:
    """A wearer whom `sidecue token create` made keeps their devices and sessions."""
    check_link(tx, code)
    password_hash = people.hash_password(password)
    if not codes.spend(tx, "setup", code):
        raise Missing("This link has just been used.")
    tx.execute(delete(Code).filter_by(purpose="setup"))
    account = people.wearer(tx, name)
    people.set_password(tx, account, password_hash)
    if (placeholder := people.find(tx, PLACEHOLDER)) and placeholder is not account:
        for table in (Session, Device):
            tx.execute(
                update(table).filter_by(wearer_id=placeholder.id).values(wearer_id=account.id)
            )
        tx.delete(placeholder)
    return account


def likely_name(tx: Transaction) -> str:
    """That of the first wearer whom `sidecue token create` made, if it has made one."""
    made = select(Account.name).where(Account.is_wearer, Account.name != PLACEHOLDER)
    return tx.scalar(made.order_by(Account.id).limit(1)) or ""


@contextmanager
def demo_token(database: Database) -> Iterator[str]:
    """A token for one playing of the demo, whose session goes into the owner's log."""
    with database.begin() as tx:
        token = devices.add(tx, _demo_wearer(tx), DEMO_DEVICE)
    try:
        yield token
    finally:
        with database.begin() as tx:
            tx.execute(delete(Device).filter_by(token_sha256=codes.digest(token)))


@contextmanager
def demo_pairing(database: Database) -> Iterator[str]:
    """A pairing code for a page that plays the demo. It must pair under the name DEMO_DEVICE."""
    with database.begin() as tx:
        code = codes.issue(tx, "pairing", _demo_wearer(tx).id)
    try:
        yield code
    finally:
        with database.begin() as tx:
            codes.spend(tx, "pairing", code)
            tx.execute(delete(Device).filter_by(wearer_id=_demo_wearer(tx).id, name=DEMO_DEVICE))


def _demo_wearer(tx: Transaction) -> Account:
    return owner(tx) or people.wearer(tx, PLACEHOLDER)
