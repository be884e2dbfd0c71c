"""A database of the first release opens whole."""

from contextlib import closing

from alembic import command
from sqlalchemy import delete, select

from sidecue_backend.accounts import people
from sidecue_backend.database import Database, tables
from sidecue_backend.database.columns import now


def every_row(database):
    with database.begin() as tx:
        return {
            name: tx.execute(select(t)).all() for name, t in tables.Table.metadata.tables.items()
        }


def test_looks_come_through_and_then_outlast_their_session(home, url, monkeypatch):
    upgrade = command.upgrade
    with monkeypatch.context() as released:
        released.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        with closing(Database(home, url)) as old:
            with old.begin() as tx:
                sam = people.create(tx, "Sam", is_wearer=True)
                session = tables.Session(id="s", wearer=sam, device="Phone", started_at=now())
                seen = {"reader": "Jo", "what": "download", "words": True}
                tx.add(tables.Look(wearer_id=sam.id, session=session, **seen))
            before = every_row(old)
    with closing(Database(home, url)) as new:
        assert every_row(new) == before
        with new.begin() as tx:
            tx.execute(delete(tables.Session))
            assert tx.execute(select(tables.Look.reader, tables.Look.session_id)).all() == [
                ("Jo", None)
            ]
