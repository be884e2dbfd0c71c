"""What is deleted, or has expired, is gone: from the tables, and from SQLite's file."""

import random
from datetime import timedelta

import pytest
from household import PASSWORD, SCENE, eventually, listening
from sqlalchemy import insert, text, update

from sidecue_backend.accounts import people
from sidecue_backend.cli import main
from sidecue_backend.database import tables
from sidecue_backend.database.columns import now
from sidecue_backend.log import expiry
from sidecue_backend.stream.tokens import Tokens


def test_a_deleted_session_leaves_no_byte_behind(house, sam, carer, stored):
    keys = {word: house.past_session(sam, marks=()) for word in ("pelican", "walrus", "heron")}
    chance = random.Random(1)
    with house.database.begin() as tx:  # rows of all three share pages, and grow, so that they move
        said = [(f"t{n}", *chance.choice([*keys.items()])) for n in range(900)]
        for turn, word, key in said:
            times = {"start": 1, "end": 2}
            tx.execute(insert(tables.Turn).values(session_id=key, id=turn, words=word * 9, **times))
        tx.execute(update(tables.Turn).values(speaker="Player1"))
    path = f"/v1/sessions/{keys['pelican']}"
    sam.patch(path, json={"title": "pelican title", "players": {"Player1": "pelican name"}})
    sam.invite(carer, keys["pelican"])
    carer.get(path)
    carer.post(f"{path}/notes", json={"text": "pelican note " * 150}).raise_for_status()

    assert sam.delete(path).status_code == 204
    assert "pelican" not in stored()
    assert keys["pelican"] not in stored()
    assert sam.get(path).status_code == 404

    assert "walrus" in stored()
    assert sam.delete(f"/v1/sessions/{keys['walrus']}/words").status_code == 204
    assert "walrus" not in stored()
    assert sam.read(f"/v1/sessions/{keys['walrus']}/turns")["total"] > 200
    assert "heron" in stored()


def test_a_look_outlasts_the_session(house, sam, carer):
    path = f"/v1/sessions/{house.past_session(sam)}"
    sam.invite(carer, words=True)
    carer.get(f"{path}/export").raise_for_status()
    sam.delete(path).raise_for_status()
    [look] = sam.items("/v1/looks")
    assert tuple(look.values())[:4] == ("Jo", "download", None, True)


def test_deleting_the_words_of_a_live_session_stops_their_keeping(house, sam, stored):
    def words():
        return [turn["words"] for turn in sam.items(f"{device.path}/turns") if turn["words"]]

    with house.listening() as device:
        device.say("keep_words", keep=True, consent=True)
        device.get_cue()
        eventually(lambda: sam.get(device.path).is_success and words())
        sam.delete(f"{device.path}/words").raise_for_status()
        device.play(*SCENE)  # before the session can have been told
        device.wait_for(type="settings", keep_words=False)
        eventually(lambda: sam.read(f"{device.path}/turns")["total"] > 5)
        assert "What do you" not in stored()

        device.say("keep_words", keep=True, consent=True)
        device.play(*SCENE)
        eventually(words)
        assert [span["cause"] for span in sam.items(f"{device.path}/spans")] == ["deleted", None]
        sam.delete(device.path).raise_for_status()
        device.wait_for(type="settings", keep_words=False)


def test_a_deleted_account_leaves_nothing_of_its_own(house, carer, rows, stored):
    before = rows()
    wearer = house.person("Zebedee")
    path = f"/v1/sessions/{house.past_session(wearer)}"
    wearer.invite(carer, words=True)
    carer.get(path)
    carer.post(f"{path}/notes", json={"text": "About the lighthouse"}).raise_for_status()
    with house.listening("Zebedee") as device:
        device.get_cue()
        assert wearer.post("/v1/account/delete", json={"password": "not it"}).status_code == 403
        assert wearer.post("/v1/account/delete", json={"password": PASSWORD}).status_code == 204
        device.wait_for(code="revoked")
    assert wearer.get("/v1/account").status_code == 401
    assert rows() == before
    assert "zebedee" not in stored().lower()
    assert "lighthouse" not in stored()


def test_the_command_deletes_an_account_only_when_told_twice(house, sam, stored, capsys):
    house.past_session(sam)
    assert main(["account", "delete", "sam"]) == 1
    assert "--yes" in capsys.readouterr().err
    assert "lighthouse" in stored()
    assert main(["account", "delete", "sam", "--yes"]) == 0
    assert "lighthouse" not in stored()


def test_sessions_expire_unless_the_wearer_chooses_otherwise(house, sam, stored):
    ages = {"dodo": 31, "moa": 31, "auk": 8, "wren": 0}
    keys = {
        word: house.past_session(sam, now() - timedelta(days), word) for word, days in ages.items()
    }

    def left():
        listed = {session["id"] for session in sam.items("/v1/sessions")}
        return [word for word, key in keys.items() if key in listed]

    sam.patch(f"/v1/sessions/{keys['moa']}", json={"is_kept": True})
    assert sam.read("/v1/account")["keep_days"] == 30
    sam.patch("/v1/account", json={"keep_days": 30})
    assert left() == ["moa", "auk", "wren"]
    assert keys["dodo"] not in stored()
    sam.patch("/v1/account", json={"keep_days": 7})
    assert left() == ["moa", "wren"]
    sam.patch(f"/v1/sessions/{keys['moa']}", json={"is_kept": False})
    assert keys["moa"] not in stored()
    sam.patch("/v1/account", json={"keep_days": None})
    assert [session["expires_at"] for session in sam.items("/v1/sessions")] == [None]


def test_a_new_session_is_swept_after_30_days(house, sam, rows, monkeypatch):
    with house.listening() as device:
        device.finish()
    sam.once_over(device.path)
    for days, is_there in [(29.9, True), (30.1, False)]:
        monkeypatch.setattr(expiry, "now", lambda days=days: now() + timedelta(days))
        expiry.sweep(house.database)
        assert ("sessions" in rows()) is is_there
    assert "codes" not in rows()


def test_what_has_expired_is_unreadable_before_it_is_swept(house, sam):
    path = f"/v1/sessions/{house.past_session(sam)}"
    with house.database.begin() as tx:
        tx.execute(update(tables.Session).values(expires_at=now()))
    assert sam.get(path).status_code == 404
    sam.patch("/v1/account", json={"keep_days": None})
    assert sam.items("/v1/sessions") == []


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_an_account_can_be_deleted_while_the_log_opens_its_session(house, sam, rows):
    token = Tokens(house.database).create("Sam")
    waiting = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
    with house.database.begin() as tx:
        account = tx.get(tables.Account, sam.id, with_for_update=True)
        with listening(house.socket_url, token):
            eventually(lambda: tx.scalar(waiting))
            tx.execute(text("SET LOCAL lock_timeout = '100ms'"))  # before any deadlock is broken
            people.remove(tx, account)
            tx.flush()
    assert rows() == {}
