"""What the review's pages say, read from their HTML."""

import html
import re
from datetime import UTC, datetime, timedelta

import pytest
from household import eventually
from sqlalchemy import update

from sidecue_backend.database import tables
from sidecue_backend.database.columns import now

on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)


def said(visitor, path, **options):
    page = visitor.get(path, follow_redirects=True, **options).text
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def test_a_search_finds_what_is_listed_and_shows_what_matched(house, sam):
    thursday = house.past_session(sam, datetime(2025, 3, 7, 1, tzinfo=UTC), "We are planning")
    party = house.past_session(sam, words="The annual do is at Ann's café. " + "So it is. " * 9)
    sam.patch(f"/v1/sessions/{party}", json={"title": "Party", "players": {"Player1": "李雷"}})

    def matches(text):
        found = sam.items("/v1/sessions", q=text, zone="America/New_York")
        return {each["id"]: [(m["place"], *m["parts"]) for m in each["matches"]] for each in found}

    assert matches("Thursday evening") == {
        thursday: [("title", "", "Thursday", " ", "evening", "")]
    }
    assert matches("Friday") == {}
    rest = ". So it is. So it is. So it is. So it is. So it is.…"
    parts = ("words", "The annual do is at ", "Ann", "'s ", "café", rest)
    assert matches("ann cafe") == {party: [parts]}
    assert matches("Ann").keys() == {party}
    assert matches("雷") == {party: [("name", "李", "雷", "")]}
    assert "at <mark>Ann</mark>" in sam.get("/review/sessions?q=ann").text


def test_the_week_hides_no_note(house, sam, carer):
    old, new = house.past_session(sam, now() - timedelta(days=20)), house.past_session(sam)
    sam.invite(carer)
    for number, key in enumerate([old] + [new] * 10):
        carer.post(f"/v1/sessions/{key}/notes", json={"text": f"Thought {number}."})
    week = said(sam, "/review")
    assert "3 more notes" in week
    assert re.findall(r"Thought (\d+)", week) == [str(number) for number in range(10, -1, -1)]


@on_sqlite
def test_a_cue_always_has_a_reason_and_owns_up_to_the_wearer_s_voice(house, sam):
    key = house.past_session(sam)
    with house.database.begin() as tx:
        tx.execute(update(tables.Cue).values(speaker="Player0", reasons=[]))
    for path in (f"/review/sessions/{key}", f"/v1/sessions/{key}/export?format=csv"):
        text = said(sam, path)
        assert "That was your own voice" in text
        assert "with no clear sign" in text
        assert "Player0" not in text


@on_sqlite
def test_what_is_deleted_is_said_to_be(house, sam, carer):
    key = house.past_session(sam)
    with house.database.begin() as tx:
        tx.add(tables.Span(session_id=key, number=1, kind="words", start=0))
    sam.invite(carer, words=True)
    carer.get(f"/v1/sessions/{key}/export")
    assert "Words kept" in said(sam, f"/review/sessions/{key}")
    sam.delete(f"/v1/sessions/{key}/words")
    for reader in (sam, carer):
        page = said(reader, f"/review/sessions/{key}")
        assert "have been deleted" in page
        assert not re.search("Words (were )?kept|not shared", page)
    sam.delete(f"/v1/sessions/{key}")
    assert "Jo downloaded a session that has since been deleted" in said(sam, "/review/sharing")
    link = {"Accept": "text/html,application/xhtml+xml"}
    assert "Back to the week" in said(sam, f"/v1/sessions/{key}/export", headers=link)


def test_an_invitation_is_never_a_dead_end(house, sam, carer):
    with house.listening() as device:
        eventually(lambda: sam.get(device.path).is_success)
        asked = {"label": "Jo", "session_id": device.ready["session"]}
        link = sam.post("/v1/shares", json=asked).json()["link"]
        assert "Back to Sharing" in said(sam, link)
        code = {"code": link.rpartition("/")[2]}
        carer.post("/v1/accept", json=code).raise_for_status()
        assert "still going. Open this page again" in said(carer, link)
        other = house.person("Pat", is_wearer=False)
        assert "still going" not in said(other, device.path)
        device.finish()
    sam.once_over(device.path)
    assert "What happened" in said(carer, link)
    assert "Signs in as Jo" in said(sam, link)
    assert "If you accepted it, sign in" in said(house.stranger(), link)
    assert other.get(link).status_code == other.post("/v1/accept", json=code).status_code == 404


@on_sqlite
def test_a_refusal_names_the_field_as_a_person_would(house, sam):
    path = f"/v1/sessions/{house.past_session(sam)}"
    answers = {
        "The name for Player1 may have up to 64 characters.": sam.patch(
            path, json={"players": {"Player1": "x" * 65}}
        ),
        "The note is empty.": sam.post(f"{path}/notes", json={"text": ""}),
        "The password is missing.": sam.post("/v1/sign-in", json={"name": "Sam"}),
        "The number of days must be at least 1.": sam.patch("/v1/account", json={"keep_days": 0}),
    }
    assert [answer.json()["detail"] for answer in answers.values()] == [*answers]
    assert "The first day is not valid. It should be" in said(sam, "/review/sessions?first=x")
