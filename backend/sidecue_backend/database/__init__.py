"""The database: SQLite in the home folder, or PostgreSQL. Opening one brings it up to date."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session as Transaction

from sidecue_backend.errors import UsageError

__all__ = ["Database", "Transaction", "cause"]

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 5  # for a lock or a server; after that the wearer hears that logging has stopped
MIGRATION_LOCK = 0x51DEC0E


class Database:
    def __init__(self, home: Path, url: str | None = None) -> None:
        """Open the database at that URL, or else the SQLite file in `home`. Either may be new."""
        try:
            if url is None:
                home = home.expanduser()
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                (path := home / "sidecue.db").touch(mode=0o600)
            self.engine = _engine(make_url(url or URL.create("sqlite", database=str(path))))
            self._migrate()
        except (SQLAlchemyError, CommandError, OSError, ImportError, ValueError) as error:
            raise UsageError(f"Cannot use the database: {cause(error)}") from None

    @contextmanager
    def begin(self) -> Iterator[Transaction]:
        """Commits at the end, unless there was an exception."""
        with Transaction(self.engine, expire_on_commit=False) as tx, tx.begin():
            yield tx

    def scrub(self) -> None:
        """Rebuild SQLite's file, where moving rows between pages leaves stray copies of them."""
        if self.engine.name == "sqlite":
            try:
                with self.engine.connect() as connection:
                    connection.exec_driver_sql("VACUUM")
            except SQLAlchemyError as error:  # a full disk must not stop people deleting
                log.warning("Cannot compact the database: %s", cause(error))

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", f"{__name__}:migrations")
        with self.engine.begin() as connection:
            # Two commands may start at once on a new database.
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def cause(error: Exception) -> str:
    """The driver's first line. The lines after it may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _engine(url: URL) -> Engine:
    if url.drivername == "postgres":  # as hosting services spell it
        url = url.set(drivername="postgresql")
    if url.get_backend_name() == "postgresql":
        limits = {"connect_timeout": PATIENCE_SECONDS, "tcp_user_timeout": PATIENCE_SECONDS * 1000}
        return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=limits)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise ValueError("Give a postgresql:// URL, or sqlite:/// and the path of a file.")
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": PATIENCE_SECONDS})
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The journal stays in its default mode. A write-ahead log would keep deleted rows.
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
