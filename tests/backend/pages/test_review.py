"""The review in Chromium, as a wearer and a caregiver use it."""

import re
from contextlib import closing
from datetime import UTC, datetime, time, timedelta

import pytest
from browsing import follow, press, signed_in
from household import PASSWORD
from playwright.sync_api import expect
from sqlalchemy import select

from sidecue_backend.accounts import setup
from sidecue_backend.database import Database, tables

TALK = [
    (1, "I was thinking we could go to the lake this weekend.", None),
    (2, "Could we borrow your tent again?", None),
    (3, "Of course, it's still in the back of my garage.", None),
    (1, "Sam, are you free on Saturday morning?", ["said your name", "faced you"]),
    (0, "Yes, I'm free all day.", None),
    (2, "There is a lovely trail up there.", None),
    (3, "Then we should leave early and take a picnic.", None),
    (1, "Good idea, I can make some sandwiches.", None),
    (3, "Do you think you could drive us there?", ["faced you", "said you"]),
    (0, "No problem, I can pick everyone up at eight.", None),
    (2, "That sounds like a very good plan.", None),
    (2, "Did you ever get that boat fixed?", ["said you"]),
    (3, "Not yet, the part never came.", None),
]
SCRIPT = "<img src=x onerror=alert(1)>"


@pytest.fixture
def database(request, home):
    url = request.getfixturevalue("postgres").new_url() if hasattr(request, "param") else None
    with closing(Database(home, url)) as opened:
        yield opened


def add_lunch(house):
    """Yesterday at 11:30 UTC, with words, a bookmark, a pause and a gap."""
    noon = datetime.combine(datetime.now(UTC).date(), time(11, 30), UTC) - timedelta(days=1)
    with house.database.begin() as tx:
        wearer = tx.scalar(select(tables.Account).filter_by(name="Sam"))
    key = house.past_session(wearer, noon, marks=())
    with house.database.begin() as tx:
        start = 1.0
        for n, (speaker, words, reasons) in enumerate(TALK):
            end = start + len(words) / 11
            span = {"session_id": key, "speaker": f"Player{speaker}", "start": start, "end": end}
            tx.add(tables.Turn(id=f"t{n}", words=words, **span))
            if reasons:
                why = {
                    "confidence": 1 - n / 30,
                    "reasons": reasons,
                    "sensitivity": 3,
                    "shown": True,
                }
                tx.add(tables.Cue(id=f"c{n}", turn=f"t{n}", kind="question", **span, **why))
            start = end + 0.6
        tx.get(tables.Session, key).seconds = 68
        spans = [("words", None, 0, None), ("bookmark", None, 37, 37), ("gap", "lost", 56, 59)]
        for number, (kind, cause, start, end) in enumerate([*spans, ("pause", None, 60, 67)]):
            times = {"start": start, "end": end}
            tx.add(tables.Span(session_id=key, number=number, kind=kind, cause=cause, **times))
    return key


def test_the_first_start_leads_to_an_account_and_a_device(house, new_page, audit):
    page = new_page("phone")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(house.url + setup.first_start_path(house.database))
    audit(page, "setup")
    page.get_by_label("Your first name").fill("Sam")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.keyboard.press("Enter")
    press(page, "Pair a phone or glasses")
    link = page.get_by_label("Or open this link on it")
    expect(link).to_have_value(re.compile("/#pair=."))
    code = link.input_value().partition("#pair=")[2]
    audit(page, "pairing")
    house.stranger().post("/v1/pair", json={"code": code, "device": "Glasses"}).raise_for_status()
    page.reload()
    press(page, "Remove Glasses")
    follow(page, "Do this later")
    expect(page.get_by_role("heading", name="No sessions yet")).to_be_visible()
    audit(page, "empty-week")

    follow(page, "Account")
    expect(page.get_by_role("heading", name="What Sidecue keeps")).to_be_visible()
    audit(page, "account")
    press(page, "Sign out")
    page.get_by_label("Name", exact=True).fill("sam")
    page.get_by_label("Password").fill("not the password")
    press(page, "Sign in")
    expect(page.get_by_role("status")).to_contain_text("do not match")
    audit(page, "sign-in")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Your week")).to_be_visible()
    page.goto(f"{house.url}/docs")
    expect(page.get_by_text("GET /v1/sessions/{session_id}/export")).to_be_visible()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_from_invitation_to_revocation(house, new_page, audit):
    page = signed_in(new_page, house, house.person("Sam"))
    key = add_lunch(house)
    page.goto(f"{house.url}/review/sessions/{key}")
    follow(page, "Share")
    page.get_by_label("Who is it for?").fill("Jo")
    press(page, "Make an invitation")
    link = page.get_by_label("Send them this link")
    expect(link).to_have_value(re.compile("/review/join/."))

    carer = new_page("phone")
    carer.goto(link.input_value())
    expect(carer.get_by_text("without the words that were said")).to_be_visible()
    audit(carer, "invitation")
    carer.get_by_label("Your name").fill("Jo")
    carer.get_by_label("Choose a password").fill(PASSWORD)
    press(carer, "Accept")
    expect(carer.get_by_text("Player1 asked you a question")).to_be_visible()
    assert "are you free" not in carer.content()
    expect(carer.get_by_role("button", name=re.compile("Right|Wrong|Delete"))).to_have_count(0)
    carer.get_by_label("A note on this session").fill(SCRIPT)
    carer.locator("#session-note").get_by_role("button").click()
    expect(carer.locator(".written p")).to_have_text(SCRIPT)
    audit(carer, "caregiver-session")

    page.reload()
    expect(page.get_by_role("region", name="Who looked at what")).to_contain_text("Jo opened")
    audit(page, "sharing")
    press(page, "Stop sharing with Jo")
    expect(page.get_by_text("Only you.")).to_be_visible()

    carer.get_by_label("A note on this session").fill("Too late")
    carer.locator("#session-note").get_by_role("button").click()
    expect(carer.get_by_role("status")).to_contain_text("not shared with you")
    expect(carer.get_by_label("A note on this session")).to_have_value("Too late")
    assert carer.reload().status == 404
    follow(carer, "Back to the week")
    expect(carer.get_by_role("heading", name="Nothing is shared with you now")).to_be_visible()
    follow(page, "Week")
    expect(page.get_by_role("region", name="To go over")).to_contain_text(SCRIPT)


def test_a_wearer_goes_over_their_week(house, new_page, audit):
    sam = house.person("Sam")
    key = add_lunch(house)
    for days, marks in [(3, ["right"] * 5), (9, ["right"] * 7), (17, ["right", "right", None])]:
        house.past_session(sam, datetime.now(UTC) - timedelta(days), marks=marks)
    page = signed_in(new_page, house, sam, timezone_id="Asia/Kolkata", locale="en-GB")
    page.goto(f"{house.url}/review")
    follow(page, "Bookmark in")
    expect(page.locator(".heading")).to_contain_text("17:00 to 17:01")
    expect(page.locator("#cue-c3 .cause")).to_contain_text("are you free on Saturday")

    page.get_by_label("A note on this session").fill("We fixed a day for the lake.")
    page.locator("#cue-c3").get_by_text("Add a note").click()
    page.get_by_label("A note on this moment").fill("Maya asked twice.")
    right = page.locator("#cue-c3").get_by_role("button", name="Right")
    right.focus()
    page.keyboard.press("Space")
    expect(right).to_have_attribute("aria-pressed", "true")
    expect(right).to_be_focused()
    page.locator("#cue-c11").get_by_role("button", name="Wrong").click()
    expect(page.locator(".summary")).to_contain_text("1 right and 1 wrong. You bookmarked")
    page.locator("#session-note").get_by_role("button").click()  # what was typed is still there
    expect(page.locator(".written p")).to_have_text("We fixed a day for the lake.")
    page.locator("#cue-c3").get_by_role("button", name="Save note").click()
    expect(page.locator("#cue-c3 .written p")).to_have_text("Maya asked twice.")

    page.get_by_text("Title and names").click()
    page.get_by_label("Title", exact=True).fill("Lunch")
    for number, name in enumerate(["Maya", "Daniel", "Emily"], 1):
        page.get_by_label(f"Player{number} is").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Maya asked you a question")).to_be_visible()
    lanes = "You, Maya, Daniel, Emily, Cues, Bookmarks, Paused, Gaps, Words kept".split(", ")
    expect(page.locator(".lane-name")).to_have_text(lanes)
    page.goto(f"{house.url}/review/sessions/{key}")
    page.get_by_text("Download", exact=True).click()
    audit(page, "session")
    with page.expect_download() as download:
        follow(page, "Spreadsheet")
    assert "17:00:01+05:30" in download.value.path().read_text(encoding="utf-8")

    page.emulate_media(media="print")
    expect(page.get_by_role("button")).to_have_count(0)
    expect(page.get_by_text("Marked wrong")).to_be_visible()
    page.emulate_media(media="screen")

    follow(page, "Week")
    expect(page.get_by_text("15 of 16 marked cues were right. Cues")).to_be_visible()
    audit(page, "week")
    press(page, "Use sensitivity 4")
    expect(page.get_by_text("Your next session starts at sensitivity 4")).to_be_visible()

    follow(page, "Sessions")
    page.get_by_role("searchbox").fill("maya picnic")
    press(page, "Find")
    expect(page.get_by_role("heading", name="1 session found")).to_be_visible()
    audit(page, "sessions")
    follow(page, "Lunch")
    page.get_by_text("Keep or delete").click()
    press(page, "Delete this session")
    expect(page.get_by_role("heading", name="3 sessions")).to_be_visible()


def test_a_button_works_as_soon_as_it_is_on_show(house, new_page):
    page, held = signed_in(new_page, house, house.person("Sam")), []
    page.route("**/review/static/review.js", lambda route: held.append(route))
    with page.expect_request("**/review/static/review.js"):
        page.goto(f"{house.url}/review/devices", wait_until="commit")
    page.wait_for_timeout(500)
    assert page.get_by_role("button").count() == 0
    held[0].continue_()
    press(page, "Pair a phone or glasses")
    expect(page.get_by_alt_text("QR code of the pairing link")).to_be_visible()
