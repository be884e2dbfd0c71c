"""Trading a password for a sign-in, with a limit on guesses."""

from datetime import timedelta

from sqlalchemy import ColumnElement, delete, func, select

from sidecue_backend.accounts import codes, people
from sidecue_backend.database import Database, Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Account, Guess
from sidecue_backend.errors import SignedOut, TooManyGuesses

GUESS_MINUTES = 15
GUESSES_PER_NAME = 10
GUESSES_PER_ADDRESS = 50  # a school's computers may share one address


def check_password(database: Database, name: str, password: str, address: str) -> Account:
    """The guess is counted before it is checked, so that many at once gain nothing."""
    name_sha256 = codes.digest(people.fold(name))
    expires_at = now() + timedelta(minutes=GUESS_MINUTES)
    with database.begin() as tx:
        tx.add(guess := Guess(name_sha256=name_sha256, address=address, expires_at=expires_at))
    with database.begin() as tx:
        is_closed = (
            _count(tx, Guess.name_sha256 == name_sha256) > GUESSES_PER_NAME
            or _count(tx, Guess.address == address) > GUESSES_PER_ADDRESS
        )
        account = people.find(tx, name)
    if not is_closed and not people.has_password(account, password):
        raise SignedOut("That name and password do not match.")
    with database.begin() as tx:
        tx.execute(delete(Guess).filter_by(id=guess.id))
    if is_closed or account is None:
        raise TooManyGuesses(f"Too many wrong passwords. Try again in {GUESS_MINUTES} minutes.")
    return account


def sign_in(database: Database, name: str, password: str, address: str) -> str:
    account = check_password(database, name, password, address)
    with database.begin() as tx:
        return codes.issue(tx, "sign-in", account.id)


def signed_in(tx: Transaction, secret: str | None) -> Account | None:
    code = codes.find(tx, "sign-in", secret) if secret else None
    return tx.get(Account, code.account_id) if code else None


def _count(tx: Transaction, which: ColumnElement[bool]) -> int:
    return tx.execute(select(func.count()).where(which, Guess.expires_at > now())).scalar_one()
