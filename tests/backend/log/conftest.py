"""Every test here runs on both databases, unless it names one."""

from contextlib import closing

import pytest
from argon2 import PasswordHasher
from household import Household
from sqlalchemy import select

from sidecue_backend.accounts import people
from sidecue_backend.database import Database
from sidecue_backend.database.tables import Table


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(
        people, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    )


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, monkeypatch):
    """None for SQLite in the home. Commands find it in the environment."""
    if request.param == "sqlite":
        return None
    monkeypatch.setenv("SIDECUE_DATABASE", url := request.getfixturevalue("postgres").new_url())
    return url


@pytest.fixture
def database(home, url):
    with closing(Database(home, url)) as opened:
        yield opened


@pytest.fixture
def house(database):
    with Household(database) as started:
        yield started


@pytest.fixture
def sam(house):
    return house.person("Sam")


@pytest.fixture
def carer(house):
    return house.person("Jo", is_wearer=False)


@pytest.fixture
def rows(database):
    """Gives every row of every table that has any."""

    def read():
        with database.begin() as tx:
            found = {
                name: tx.execute(select(table).order_by(*table.primary_key)).all()
                for name, table in Table.metadata.tables.items()
            }
        return {name: held for name, held in found.items() if held}

    return read


@pytest.fixture
def stored(rows, home):
    """Gives every row, and every byte in the home folder, as text to search."""

    def read():
        files = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
        return repr(rows()) + b"".join(files).decode(errors="replace")

    return read
