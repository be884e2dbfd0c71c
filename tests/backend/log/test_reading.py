"""Finding, paging, marking and exporting."""

import csv
import html
import io
import json
from datetime import UTC, datetime

import pytest
import webvtt
from household import eventually

MARKUP = '<img src=x onerror="alert(1)"> --> </v> & {{ 7*7 }}'


def found(visitor, **query):
    return [session["id"] for session in visitor.items("/v1/sessions", **query)]


def test_lists_come_in_pages(house, sam):
    days = [datetime(2025, 3, day, tzinfo=UTC) for day in range(1, 31)]
    keys = [house.past_session(sam, day, marks=[None] * 12) for day in days][::-1]
    pages = [sam.read("/v1/sessions", limit=12, offset=offset) for offset in (0, 12, 24, 36)]
    assert [session["id"] for page in pages for session in page["items"]] == keys
    assert {page["total"] for page in pages} == {30}
    for part in ("turns", "cues"):
        page = sam.read(f"/v1/sessions/{keys[0]}/{part}", limit=2, offset=8)
        assert ([each["start"] for each in page["items"]], page["total"]) == ([90, 100], 12)
    second = sam.get("/review/sessions?page=2").text
    assert [key for key in keys if key in second] == keys[25:]


def test_search_takes_text_as_people_type_it(house, sam):
    walk, cafe = house.past_session(sam), house.past_session(sam, words="Let's get 100% cocoa")
    sam.patch(f"/v1/sessions/{cafe}", json={"title": "Café Ωmega", "players": {"Player1": "Zoë"}})
    sam.post(f"/v1/sessions/{walk}/notes", json={"text": "Re\u0301sume\u0301 day (windy)"})
    expected = {
        "LIGHTHOUSE": [walk],
        "  (windy)   walk ": [walk],
        "résumé": [walk],
        "windy cocoa": [],
        "CAFÉ ωmega": [cafe],
        "zoe\u0308": [cafe],
        "let\u2019s": [cafe],
        "cafe zoe resume": [],
        "cafe zoe": [cafe],
        "resume": [walk],
        "wálk": [walk],
        "light": [walk],
        "house": [],
        "coc": [],
        "%": [cafe],
        "_": [],
        "é.*": [],
        "' OR 1=1 --": [],
        "\\": [],
        "\0": [],
    }
    assert {text: found(sam, q=text) for text in expected} == expected


def test_days_and_times_are_the_readers(house, sam):
    key = house.past_session(sam, datetime(2025, 3, 9, 3, 30, tzinfo=UTC))
    for zone, day, other in [("America/New_York", 8, 9), ("Asia/Kolkata", 9, 8)]:
        assert found(sam, zone=zone, first=f"2025-03-0{day}", last=f"2025-03-0{day}") == [key]
        assert found(sam, zone=zone, first=f"2025-03-0{other}", last=f"2025-03-0{other}") == []
    table = sam.get(f"/v1/sessions/{key}/export?format=csv&zone=America/New_York")
    assert "2025-03-08 22:30:10-05:00" in table.text
    assert "sidecue-2025-03-08-2230.csv" in table.headers["content-disposition"]


def test_names_notes_and_words_stay_text_everywhere(house, sam):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\uff1d1"]
    notes = [*formulas, 'a,"b";=c\r\n\r\n00:00.000 --> 00:01.000\nd', MARKUP, "مرحبا 🙂"]
    path = f"/v1/sessions/{house.past_session(sam, words=MARKUP)}"
    sam.patch(path, json={"title": MARKUP, "players": {"Player1": "=A1 <b>"}}).raise_for_status()
    for text in notes:
        sam.post(f"{path}/notes", json={"text": text, "time": 30}).raise_for_status()
    notes = [text.strip() for text in notes]

    log = sam.read(f"{path}/export")
    assert (log["title"], log["turns"][0]["words"]) == (MARKUP, MARKUP)
    assert [note["text"] for note in log["notes"]] == notes

    data = sam.get(f"{path}/export?format=csv").content
    turn, cue, *noted = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert (turn["who"], turn["text"]) == ("'=A1 <b>", MARKUP)
    assert (cue["text"], cue["reasons"]) == ("'=A1 <b> asked you a question", "faced you")
    assert [row["text"] for row in noted] == [f"'{text}" for text in notes[:6]] + notes[6:]

    turn, cue, *noted = webvtt.from_string(sam.get(f"{path}/export?format=vtt").text)
    assert (turn.start, turn.end) == ("00:00:10.000", "00:00:12.000")
    assert [html.unescape(part) for part in (turn.voice, turn.text)] == ["=A1 <b>", MARKUP]
    expected = [f"[Note by Sam: {' '.join(text.split())}]" for text in notes]
    assert [html.unescape(caption.text) for caption in noted] == expected

    for page in ("/review", "/review/sessions", path.replace("v1", "review")):
        assert "<img" not in sam.get(page).text
        assert "&lt;img src=x" in sam.get(page).text


def test_bad_input_gets_a_sentence_and_changes_nothing(house, sam, rows):
    path = f"/v1/sessions/{house.past_session(sam)}"
    before = rows()
    asked = [
        ("PATCH", path, {"title": "Fine", "players": {"Player1": "x" * 65}}),
        ("PATCH", path, {"players": {"Player0": "Me"}}),
        ("PATCH", path, {"title": "a\0b"}),
        ("PATCH", path, {"title": "\ud800"}),
        ("PATCH", path, {"\ud800": 1}),
        ("PATCH", path, b"[" * 30_000),
        ("PATCH", path, b"\xff\xfe{"),
        ("PATCH", f"{path}/cues/c1", {"verdict": "maybe"}),
        ("PATCH", f"{path}/cues/%00", {"verdict": "right"}),
        ("POST", f"{path}/notes", {"text": " \n"}),
        ("POST", f"{path}/notes", {"text": "x" * 2001}),
        ("POST", f"{path}/notes", {"text": "x", "time": float("nan")}),
        ("PATCH", "/v1/account", {"keep_days": 0}),
        ("POST", "/v1/sign-in", {"name": "Sam", "password": "hunter2" * 40}),
        ("POST", "/v1/shares", {"label": "Jo"}),
        ("DELETE", f"/v1/devices/{2**70}", None),
        ("GET", "/v1/sessions?first=2025-03-02&last=2025-03-01", None),
        ("GET", "/v1/sessions?first=0001-01-01", None),
        ("GET", "/v1/sessions?zone=../../etc", None),
        ("GET", "/v1/sessions?limit=1001", None),
        ("GET", "/v1/sessions?q=1+2+3+4+5+6+7+8+9", None),
        ("GET", f"{path}/export?format=pdf", None),
    ]
    for method, address, body in asked:
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        headers = {"Content-Type": "application/json"}
        answer = sam.request(method, address, content=content, headers=headers)
        assert answer.is_client_error, (address, body)
        assert isinstance(answer.json()["detail"], str)
        assert "hunter2" not in answer.text
    assert sam.post(f"{path}/notes", json={"text": "x" * 70_000}).status_code == 413
    assert rows() == before


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_the_api_does_as_its_description_says(house, sam):
    paths = sam.read("/openapi.json")["paths"]
    for path, operations in paths.items():
        allowed = sam.options(path).headers["allow"]
        assert set(allowed.lower().split(", ")) == operations.keys(), path
    [zone] = [each for each in paths["/v1/score"]["get"]["parameters"] if each["name"] == "zone"]
    assert "Europe/Paris" in zone["schema"]["enum"]
    for days, status in [(7.0, 200), (7.5, 422), ("7", 422), (True, 422), (0.0, 422)]:
        assert sam.patch("/v1/account", json={"keep_days": days}).status_code == status
    assert sam.patch("/v1/account", json={"keep_days": None}).json()["keep_days"] is None
    assert sam.post("/v1/pair", json={"code": "guess"}).status_code == 404
    assert "keep_days</code> integer, 1 to 3650 or null" in sam.get("/docs").text


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("marks", "suggested"),
    [
        (["right"] * 9 + [None] * 5, None),  # too few
        (["right"] * 9 + ["wrong"], 4),
        (["right"] * 8 + [("wrong", 0.41)] * 2, None),
        (["right"] * 6 + [("wrong", 0.41)] * 4, 2),
        (["right"] * 6 + [("wrong", 0.99)] * 4, None),  # a lower one would hold none of them back
    ],
)
def test_marks_suggest_a_sensitivity(house, sam, marks, suggested):
    house.past_session(sam, marks=marks)
    suggestion = sam.read("/v1/score")["suggestion"]
    assert (suggestion and suggestion["sensitivity"]) == suggested


def test_marks_are_counted_and_an_accepted_sensitivity_reaches_the_device(house, sam):
    path = f"/v1/sessions/{house.past_session(sam, marks=['right', 'right', None])}"
    sam.patch(f"{path}/cues/c1", json={"verdict": None})
    sam.patch(f"{path}/cues/c3", json={"verdict": "wrong"})
    *earlier, newest = sam.read("/v1/score")["weeks"].values()
    assert newest == {"right": 1, "wrong": 1, "unmarked": 1}
    assert earlier == [{"right": 0, "wrong": 0, "unmarked": 0}] * 3

    def next_cue_at(**wearer):
        with house.listening(wearer=wearer) as device:
            eventually(lambda: sam.get(device.path).is_success)
            device.get_cue()
            device.finish()
        return sam.once_over(device.path)["cues"][0]["sensitivity"]

    sam.patch("/v1/account", json={"sensitivity": 2})
    assert next_cue_at(sensitivity=3) == 2  # what the device had saved gives way, once
    assert next_cue_at(sensitivity=5) == 5
    assert next_cue_at() == 2
