"""Accounts, devices and invitations, by the REST API and the command line."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from household import PASSWORD, Household, listening
from sqlalchemy import update
from websockets import ConnectionClosed

from sidecue_backend.accounts import setup, signing_in
from sidecue_backend.cli import main
from sidecue_backend.database import Database, tables
from sidecue_backend.database.columns import now
from sidecue_backend.settings import ServerSettings
from sidecue_backend.stream.tokens import Tokens

on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)


def sign_in(house, name, password=PASSWORD):
    return house.stranger().post("/v1/sign-in", json={"name": name, "password": password})


def lapse(house, table):
    with house.database.begin() as tx:
        tx.execute(update(table).values(expires_at=now() - timedelta(seconds=1)))


def test_the_privacy_page_lists_every_table():
    page = (Path(__file__).parents[3] / "docs" / "privacy.md").read_text(encoding="utf-8")
    assert (
        set(re.findall(r"^\| `(\w+)` ", page, re.MULTILINE)) == tables.Table.metadata.tables.keys()
    )


def test_the_migrations_make_the_tables_even_when_two_start_at_once(home, url):
    with ThreadPoolExecutor() as pool:
        opened = list(pool.map(lambda _: Database(home, url), range(2)))
    with closing(opened[0]), closing(opened[1]), opened[0].engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.Table.metadata) == []


def test_the_first_start_makes_an_account_and_pairs_a_device(house, stored):
    Tokens(house.database).create("Sam", "Made earlier")
    owner, path = house.stranger(), setup.first_start_path(house.database)
    assert 'value="Sam"' in owner.get(path).text
    given = {"code": path.rpartition("/")[2], "name": "Sam", "password": PASSWORD}
    assert "10 to" in owner.post("/v1/setup", json=given | {"password": "short"}).json()["detail"]
    cookie = owner.post("/v1/setup", json=given).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert owner.post("/v1/setup", json=given | {"name": "Second"}).status_code == 404
    assert setup.first_start_path(house.database) is None

    asked = {"code": owner.post("/v1/pairings").json()["code"], "device": "Phone"}
    token = house.stranger().post("/v1/pair", json=asked).json()["token"]
    assert "has been used" in house.stranger().post("/v1/pair", json=asked).json()["detail"]
    with listening(house.socket_url, token) as device:
        device.finish()
    assert owner.once_over(device.path)["device"] == "Phone"
    listed = [(each["name"], bool(each["used_at"])) for each in owner.read("/v1/devices")]
    assert listed == [("Made earlier", False), ("Phone", True)]
    assert "$argon2id$" in stored()
    for secret in (PASSWORD, token, owner.cookies["sidecue"], given["code"], asked["code"]):
        assert secret not in stored()


def test_revoking_a_device_ends_its_live_session_and_no_other(house, sam, capsys):
    tokens = [Tokens(house.database).create("Sam", name) for name in ("Lost", "Sold", "Kept")]
    with ExitStack() as stack:
        lost, sold, kept = (stack.enter_context(listening(house.socket_url, t)) for t in tokens)
        assert sam.delete("/v1/devices/1").status_code == 204
        assert main(["token", "revoke", "2"]) == 0
        for device in (lost, sold):
            assert device.wait_for(type="error")["code"] == "revoked"
            with pytest.raises(ConnectionClosed):
                device.wait_for(type="cue")
        kept.get_cue()
    with pytest.raises(ConnectionClosed, match="1008"), listening(house.socket_url, tokens[0]):
        pass
    assert main(["token", "list"]) == 0
    [_, line] = capsys.readouterr().out.splitlines()
    assert line.split()[:3] == ["3", "Sam", "Kept"]


@on_sqlite
def test_a_wearers_sessions_are_counted_over_all_their_devices(house):
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(house.listening("Sam"))
        with pytest.raises(ConnectionClosed, match="1013"):
            stack.enter_context(house.listening("Sam"))
        stack.enter_context(house.listening("Alex"))


def test_guessing_is_cut_off_and_the_command_line_resets_a_password(house, monkeypatch, capsys):
    assert main(["account", "create", "Zoë"]) == 0
    first = capsys.readouterr().out.strip()
    signed_in = house.stranger(
        Authorization=f"Bearer {sign_in(house, 'Zoë', first).json()['token']}"
    )
    assert sign_in(house, "Nobody").json() == sign_in(house, "Zoë").json()
    statuses = [sign_in(house, name).status_code for name in ["ZOË", " zoe\u0308 "] * 5]
    assert statuses == [401] * 9 + [429]
    assert sign_in(house, "Zoë", first).status_code == 429
    assert signed_in.get("/v1/account").status_code == 200

    assert main(["account", "reset", "zoë"]) == 0
    second = capsys.readouterr().out.strip()
    assert signed_in.get("/v1/account").status_code == 401
    assert sign_in(house, "Zoë", first).status_code == 401
    assert sign_in(house, "Zoë", second).status_code == 200

    monkeypatch.setattr(signing_in, "GUESSES_PER_ADDRESS", 4)
    assert [sign_in(house, f"Name {n}").status_code for n in range(3)] == [401, 401, 429]
    lapse(house, tables.Guess)
    assert sign_in(house, "Zoë", second).status_code == 200
    assert main(["account", "reset", "Nobody"]) == 1
    assert "account list" in capsys.readouterr().err


def test_a_sign_in_ends_with_a_new_password_a_sign_out_or_time(house, sam, carer):
    changed = sam.put("/v1/account/password", json={"password": PASSWORD, "new_password": "x" * 10})
    assert sam.get("/v1/account").status_code == 401
    again = house.stranger(Authorization=f"Bearer {changed.json()['token']}")
    assert again.post("/v1/sign-out").status_code == 204
    assert again.get("/v1/account").status_code == 401
    assert carer.get("/v1/account").status_code == 200
    lapse(house, tables.Code)
    assert carer.get("/v1/account").status_code == 401


def test_an_invitation_works_once_and_a_refusal_does_not_spend_it(house, sam, carer):
    def new_code():
        link = sam.post("/v1/shares", json={"label": "Pat", "session_id": None}).json()["link"]
        return link.rpartition("/")[2]

    pat, given = house.stranger(), {"code": new_code(), "name": "Pat", "password": PASSWORD}
    assert "your own" in sam.post("/v1/accept", json={"code": given["code"]}).json()["detail"]
    assert "taken" in pat.post("/v1/join", json=given | {"name": "SAM"}).json()["detail"]
    assert pat.post("/v1/join", json=given).status_code == 201
    assert pat.read("/v1/wearers") == [{"id": sam.id, "name": "Sam"}]
    assert carer.post("/v1/accept", json={"code": given["code"]}).status_code == 404
    assert main(["token", "create", "Pat"]) == 1  # a caregiver cannot capture

    late = new_code()
    lapse(house, tables.Share)
    assert carer.post("/v1/accept", json={"code": late}).status_code == 404


@on_sqlite
def test_sign_in_leads_back_only_to_our_own_pages(house):
    for wanted in (
        "https://other.example/review",
        "//other.example",
        "/review/../..//x\\y",
        "javascript:1",
    ):
        page = house.stranger().get("/review/sign-in", params={"next": wanted})
        assert 'data-then="/review"' in page.text
    page = house.stranger().get("/review/sessions?q=a+b", follow_redirects=True)
    assert 'data-then="/review/sessions?q=a+b"' in page.text


@on_sqlite
def test_the_owner_can_trust_other_sites(database, monkeypatch):
    monkeypatch.setenv("SIDECUE_ORIGINS", "https://one.example, HTTPS://Two.example/")
    with Household(database, origins=ServerSettings().origins) as house:
        for origin in ("https://one.example", "https://two.example"):
            with house.listening(origin=origin) as device:
                assert device.ready["session"]


@pytest.mark.parametrize(
    "given", ["nonsense", "mysql://sam:hunter2@/log", "sqlite://", "sqlite:///{}"]
)
def test_a_database_that_cannot_be_used_is_named_without_its_password(given, tmp_path, capsys):
    assert main(["account", "list", "--database", given.format(tmp_path)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "Cannot use the database" in line
    assert "hunter2" not in line
