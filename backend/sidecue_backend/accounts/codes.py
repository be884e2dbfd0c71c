"""Random secrets. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal

from sqlalchemy import delete, select

from sidecue_backend.database import Transaction
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Code

Purpose = Literal["sign-in", "pairing", "setup"]
LIFETIMES: dict[Purpose, timedelta] = {
    "sign-in": timedelta(days=14),
    "pairing": timedelta(minutes=15),
    "setup": timedelta(days=1),
}


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def digest(secret: str) -> str:
    # Nobody can guess 192 random bits, so a fast hash without salt gives nothing away.
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def issue(tx: Transaction, purpose: Purpose, account_id: int | None = None) -> str:
    secret, expires_at = new_secret(), now() + LIFETIMES[purpose]
    tx.add(
        Code(sha256=digest(secret), purpose=purpose, account_id=account_id, expires_at=expires_at)
    )
    return secret


def find(tx: Transaction, purpose: Purpose, secret: str) -> Code | None:
    valid = select(Code).where(Code.expires_at > now())
    return tx.scalar(valid.filter_by(sha256=digest(secret), purpose=purpose))


def spend(tx: Transaction, purpose: Purpose, secret: str) -> Code | None:
    """Of two requests that bring one secret at once, only one gets it."""
    valid = delete(Code).where(Code.expires_at > now())
    return tx.scalar(valid.filter_by(sha256=digest(secret), purpose=purpose).returning(Code))
