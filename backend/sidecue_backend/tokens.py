"""Wearers and their device tokens. Only a token's hash is stored."""

import hashlib
import secrets
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL, DateTime, ForeignKey, String, create_engine, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship

from sidecue_backend.errors import UsageError

LONGEST_NAME = 64


class _Table(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(
        DateTime(timezone=True), default=lambda: datetime.now(UTC)
    )


class _Wearer(_Table):
    __tablename__ = "wearers"
    name: Mapped[str] = mapped_column(String(LONGEST_NAME), unique=True)


class _Device(_Table):
    __tablename__ = "devices"
    token_sha256: Mapped[str] = mapped_column(String(64), unique=True)
    wearer_id: Mapped[int] = mapped_column(ForeignKey("wearers.id"))
    wearer: Mapped[_Wearer] = relationship()


class Tokens:
    def __init__(self, home: Path, database: str | None = None) -> None:
        """Open the database at that URL, or else the SQLite file in `home`. Either may be new."""
        try:
            if database is None:
                home = home.expanduser()
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
            url = database or URL.create("sqlite", database=str(home / "sidecue.db"))
            self._engine = create_engine(url, pool_pre_ping=True, hide_parameters=True)
            _Table.metadata.create_all(self._engine)
        except (SQLAlchemyError, OSError, ImportError, ValueError) as error:
            raise _unusable(error) from error

    def create(self, wearer: str) -> str:
        """A new device token. The wearer is made if this is their first."""
        name = " ".join(wearer.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise UsageError(f"A wearer's name has 1 to {LONGEST_NAME} printable characters.")
        token = f"sc_{secrets.token_urlsafe(32)}"  # the prefix keeps it from looking like a flag
        try:
            with Session(self._engine) as database, database.begin():
                known = database.scalar(select(_Wearer).filter_by(name=name))
                database.add(_Device(token_sha256=_hash(token), wearer=known or _Wearer(name=name)))
        except SQLAlchemyError as error:
            raise _unusable(error) from error
        return token

    def device_of(self, token: str) -> int | None:
        with Session(self._engine) as database:
            return database.scalar(select(_Device.id).filter_by(token_sha256=_hash(token)))

    def close(self) -> None:
        self._engine.dispose()


def _hash(token: str) -> str:
    # A token is 256 random bits, so a fast hash without salt gives nothing away.
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def _unusable(error: Exception) -> UsageError:
    return UsageError(f"Cannot use the database: {str(error).splitlines()[0]}")
