"""Everything that Sidecue stores. docs/privacy.md lists it, and a change needs a migration.

Rows hang from an account or a session by cascading keys, so one delete removes all of either.
Times within a session are seconds on its capture clock.
"""

from datetime import datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, Index, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from sidecue_backend.database.columns import AnyText, Moment, now

DEFAULT_KEEP_DAYS = 30
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def _part_of(key: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(key, ondelete="CASCADE"), **options)


Serial = Annotated[int, mapped_column(primary_key=True)]
Key = Annotated[str, mapped_column(primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]
AccountId = Annotated[int, _part_of("accounts.id", index=True)]
SessionKey = Annotated[str, _part_of("sessions.id", primary_key=True)]
SessionId = Annotated[str, _part_of("sessions.id", index=True)]


class Table(DeclarativeBase):
    type_annotation_map: ClassVar = {datetime: Moment, str: AnyText, float: Double, list[str]: JSON}
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )


class Account(Table):
    __tablename__ = "accounts"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Serial]
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    is_wearer: Mapped[bool]  # or else a caregiver, who has no log, devices or settings
    password_hash: Mapped[str | None]
    keep_days: Mapped[int | None]  # None keeps sessions until they are deleted
    sensitivity: Mapped[int | None]  # as last accepted on the review
    is_sensitivity_new: Mapped[bool] = mapped_column(default=False)  # no device has had it yet
    created_at: Mapped[Created]


class Device(Table):
    __tablename__ = "devices"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Serial]
    wearer_id: Mapped[AccountId]
    name: Mapped[str]
    token_sha256: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Created]
    used_at: Mapped[datetime | None]
    wearer: Mapped[Account] = relationship()


class Code(Table):
    """A secret that lapses: a sign-in, a pairing code or the link of the first start."""

    __tablename__ = "codes"
    sha256: Mapped[Key]
    purpose: Mapped[str]
    account_id: Mapped[AccountId | None]
    expires_at: Mapped[datetime]


class Guess(Table):
    """A wrong password, counted against the name that was given and the address that gave it."""

    __tablename__ = "guesses"
    id: Mapped[Serial]
    name_sha256: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    expires_at: Mapped[datetime]


class Session(Table):
    __tablename__ = "sessions"
    __table_args__ = (Index(None, "wearer_id", "started_at"),)
    id: Mapped[Key]
    wearer_id: Mapped[int] = _part_of("accounts.id")
    title: Mapped[str | None]
    device: Mapped[str]
    started_at: Mapped[datetime]
    seconds: Mapped[float] = mapped_column(default=0.0)
    # A server renews this while it holds the session, so one that was killed lets it lapse.
    live_until: Mapped[datetime | None]
    is_complete: Mapped[bool] = mapped_column(default=False)
    is_kept: Mapped[bool] = mapped_column(default=False)  # however old it gets
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    wearer: Mapped[Account] = relationship()


class Turn(Table):
    __tablename__ = "turns"
    session_id: Mapped[SessionKey]
    id: Mapped[Key]
    start: Mapped[float]
    end: Mapped[float]
    speaker: Mapped[str | None]
    words: Mapped[str | None]


class Cue(Table):
    __tablename__ = "cues"
    session_id: Mapped[SessionKey]
    id: Mapped[Key]
    turn: Mapped[str]
    kind: Mapped[str]
    speaker: Mapped[str | None]
    start: Mapped[float]
    end: Mapped[float]
    confidence: Mapped[float]
    reasons: Mapped[list[str]]
    sensitivity: Mapped[int]
    shown: Mapped[bool] = mapped_column(default=False)
    verdict: Mapped[str | None]


class Span(Table):
    """A bookmark, a pause, a gap, or a time for which the wearer confirmed consent to words."""

    __tablename__ = "spans"
    session_id: Mapped[SessionKey]
    number: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    cause: Mapped[str | None]
    start: Mapped[float]
    end: Mapped[float | None]  # None runs to the end of the session
    created_at: Mapped[Created]


class Player(Table):
    __tablename__ = "players"
    session_id: Mapped[SessionKey]
    label: Mapped[Key]
    name: Mapped[str]


class Note(Table):
    __tablename__ = "notes"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Serial]
    session_id: Mapped[SessionId]
    author_id: Mapped[AccountId]
    time: Mapped[float | None]
    text: Mapped[str]
    created_at: Mapped[Created]
    author: Mapped[Account] = relationship(lazy="joined")


class Share(Table):
    """An invitation until a caregiver accepts it."""

    __tablename__ = "shares"
    __table_args__ = NEVER_REUSE_IDS
    id: Mapped[Serial]
    wearer_id: Mapped[AccountId]
    caregiver_id: Mapped[AccountId | None]
    session_id: Mapped[SessionId | None]  # None shares them all
    label: Mapped[str]
    words: Mapped[bool]
    code_sha256: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
    wearer: Mapped[Account] = relationship(foreign_keys="Share.wearer_id")
    caregiver: Mapped[Account | None] = relationship(foreign_keys="Share.caregiver_id")
    session: Mapped[Session | None] = relationship()


class Look(Table):
    """A caregiver read something. It outlasts their account, and the session that they read."""

    __tablename__ = "looks"
    id: Mapped[Serial]
    wearer_id: Mapped[AccountId]
    session_id: Mapped[str | None] = mapped_column(
        ForeignKey("sessions.id", ondelete="SET NULL"), index=True
    )
    reader: Mapped[str]
    what: Mapped[str]
    words: Mapped[bool]
    at: Mapped[Created]
    session: Mapped[Session | None] = relationship()
