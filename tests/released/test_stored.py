"""What the release stored still opens whole. Its own server wrote this database."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from household import Household, listening
from sidecue_models.referent.judge import Judge

from sidecue_backend.database import Database
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.settings import ModelSettings

HERE = Path(__file__).parent
STORED = json.loads((HERE / "database.json").read_text(encoding="utf-8"))
ADAPTER = json.loads((HERE / "adapter.json").read_text(encoding="utf-8"))


def rows(path):
    with closing(sqlite3.connect(path)) as file:
        file.row_factory = sqlite3.Row
        tables = [
            name for (name,) in file.execute("SELECT name FROM sqlite_schema WHERE type='table'")
        ]
        return {
            name: [dict(row) for row in file.execute(f"SELECT * FROM {name} ORDER BY rowid")]
            for name in set(tables) - {"alembic_version", "sqlite_sequence"}
        }


def holds(new, old):
    """It may have gained fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.fixture
def released(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "sidecue.db")) as file:
        file.executescript((HERE / "database.sql").read_text(encoding="utf-8"))
    return home / "sidecue.db"


def test_every_row_of_every_table_outlives_the_migrations(released, home):
    before = rows(released)
    assert len(before) == 12
    assert all(before.values())
    Database(home).close()
    after = rows(released)
    for table, old in before.items():
        assert holds(after[table], old), table


def test_its_passwords_token_invitation_and_session_still_work(released, home):
    path = f"/v1/sessions/{STORED['export']['id']}/export"
    with closing(Database(home)) as database, Household(database) as house:
        for name in "Sam", "Jo":
            credentials = {"name": name, "password": STORED["password"]}
            token = house.stranger().post("/v1/sign-in", json=credentials).json()["token"]
            export = house.stranger(Authorization=f"Bearer {token}").read(path)
            assert holds(export, STORED["export"]), name
        with listening(house.socket_url, STORED["device_token"]) as device:
            assert device.get_cue()


@pytest.mark.models
def test_its_adapter_loads_and_answers_as_it_did():
    folder = Path(__file__).parent / "adapter"
    files = {name: (folder / name).read_bytes() for name in ADAPTER["sha256"]}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert digests == ADAPTER["sha256"]
    judge = Judge(Referent.for_listening(ModelSettings(adapter=str(folder))))
    for turn in ADAPTER["turns"]:
        judge.add(Line(turn["speaker"], turn["text"]))
        [verdict] = judge.decide([player for player in range(4) if player != turn["speaker"]])
        assert verdict.chances == pytest.approx(turn["to"], abs=0.08)  # 8-bit sums differ by CPU
