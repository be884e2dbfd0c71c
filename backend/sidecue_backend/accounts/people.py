"""Accounts: their names and passwords."""

import unicodedata
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select

from sidecue_backend.accounts.codes import digest
from sidecue_backend.database import Transaction
from sidecue_backend.database.tables import DEFAULT_KEEP_DAYS, Account, Code, Guess
from sidecue_backend.errors import Missing, UsageError

LONGEST_NAME = 64
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 256

_hasher = PasswordHasher()
_hashing = Semaphore(1)  # each hash takes 64 MB and a core, which live sessions need


def tidy_name(name: str) -> str:
    """For an account, a device, a player or a session."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if has_controls or not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"A name has 1 to {LONGEST_NAME} printable characters.")
    return name


def fold(name: str) -> str:
    """Names that differ only in case, spacing or encoding are one name."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def find(tx: Transaction, name: str) -> Account | None:
    return tx.scalar(select(Account).filter_by(folded_name=fold(name)))


def named(tx: Transaction, name: str) -> Account:
    if (account := find(tx, name)) is None:
        raise Missing(f"No account is called {name!r}. `sidecue account list` shows them all.")
    return account


def create(tx: Transaction, name: str, *, is_wearer: bool) -> Account:
    name = tidy_name(name)
    if find(tx, name):
        raise UsageError(f"The name {name} is taken on this server. Choose another.")
    account = Account(
        name=name, folded_name=fold(name), is_wearer=is_wearer, keep_days=DEFAULT_KEEP_DAYS
    )
    tx.add(account)
    tx.flush()
    return account


def wearer(tx: Transaction, name: str) -> Account:
    """The wearer of that name, who is made if need be."""
    account = find(tx, name) or create(tx, name, is_wearer=True)
    if not account.is_wearer:
        raise UsageError(f"{account.name} is a caregiver's account. Choose another name.")
    return account


def hash_password(password: str) -> str:
    """It is slow, so call it before a transaction's first write, which makes the log wait."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    with _hashing:
        return _hasher.hash(_encode(password))


def set_password(tx: Transaction, account: Account, password_hash: str) -> None:
    """It signs the account out everywhere, and lifts any wait after wrong guesses."""
    account.password_hash = password_hash
    tx.execute(delete(Code).filter_by(account_id=account.id))
    _forget_guesses(tx, account)


def remove(tx: Transaction, account: Account) -> None:
    """With all that hangs from it. Scrub the database afterwards."""
    _forget_guesses(tx, account)
    tx.delete(account)


def has_password(account: Account | None, password: str) -> bool:
    with _hashing:
        if account is None or account.password_hash is None:
            _hasher.hash(_encode(password))  # or the quick answer would tell which names exist
            return False
        try:
            return _hasher.verify(account.password_hash, _encode(password))
        except VerificationError:
            return False


def _forget_guesses(tx: Transaction, account: Account) -> None:
    tx.execute(delete(Guess).filter_by(name_sha256=digest(account.folded_name)))


def _encode(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
