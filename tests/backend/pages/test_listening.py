"""The listening page, from a recording as Chromium's microphone and camera to a real server."""

import re
from io import BytesIO
from itertools import pairwise
from statistics import median

import fakes
import pytest
from browsing import LIVE_TRACKS, eventually, media, press, start
from PIL import Image
from playwright.sync_api import expect
from sqlalchemy import delete, select

from sidecue_accessibility.wording import SENTENCE, VOICE_STATES
from sidecue_backend.database import tables
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.protocol import Hello, Kind

CUE = re.compile(r"Player\d asked you a question")
# Notes what is drawn, since a busy test can miss what soon gives way to something else.
WATCH_TEXT = """(id) => {
  const box = document.getElementById(id);
  window.drawn = "";
  new MutationObserver(() => (drawn += box.textContent)).observe(box, { childList: true });
}"""


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


def unfold(page, title):
    page.get_by_role("heading", name=title).click()


def rows(database, column):
    with database.begin() as tx:
        return tx.scalars(select(column)).all()


def test_a_recording_becomes_a_cue_that_the_wearer_acts_on(page, sent, database, audit):
    assert "#" not in page.url
    expect(page.get_by_label("What people call you")).to_have_value("Sam")
    page.locator("#camera").select_option(label="The usual camera")
    unfold(page, "Cue settings")
    page.get_by_label("Seconds shown").fill("30")
    unfold(page, "Cue settings")
    audit(page, "listen-start")

    start(page)
    expect(page.locator("#cue")).to_contain_text(CUE)
    press(page, "Right")
    press(page, "Bookmark")
    press(page, "Dismiss")
    eventually(page, lambda: "dismiss" in [getattr(each, "type", None) for each in sent])
    press(page, "What did I miss?")
    expect(page.locator("#lines .asked")).to_contain_text("What do you think?")
    press(page, "End session")

    assert page.evaluate(LIVE_TRACKS) == []
    eventually(page, lambda: rows(database, tables.Session.is_complete) == [True])
    assert any(cue.shown and cue.verdict == "right" for cue in rows(database, tables.Cue))
    assert "bookmark" in rows(database, tables.Span.kind)
    assert not any(rows(database, tables.Turn.words))
    assert Image.open(BytesIO(media(sent, Kind.JPEG)[0].payload)).size == (320, 180)
    # The chunks join, or the server would hear a gap in every word.
    chunks, rate = media(sent, Kind.AUDIO), sent[0].audio.rate
    joins = [b.time - a.time - len(a.payload) / 2 / rate for a, b in pairwise(chunks)]
    assert median(map(abs, joins)) < 1e-6


def test_who_is_who_draws_a_box_on_each_face(page):
    page.locator("#camera").select_option(label="The usual camera")
    unfold(page, "Who is who")
    page.evaluate(WATCH_TEXT, "boxes")
    start(page)
    eventually(page, lambda: re.match(r"Player\d", page.evaluate("drawn")))


def test_a_lost_link_and_a_reload_keep_the_session_and_its_names(page, link, database):
    relay, _, call = link
    start(page)
    unfold(page, "Who is who")
    name = page.locator("#players input").first
    name.fill("<b>Ana</b>")
    name.press("Enter")
    eventually(page, lambda: rows(database, tables.Player.name))

    relay.is_down = True
    call(relay.cut)
    expect(page.locator("#state")).to_have_text("Not connected")
    press(page, "Bookmark")
    expect(page.locator("#done")).to_contain_text("Not saved yet: your bookmark")
    relay.is_down = False
    expect(page.locator("#state")).to_have_text("Listening")
    expect(page.locator("#done")).to_have_text("Bookmarked.")
    eventually(page, lambda: "bookmark" in rows(database, tables.Span.kind))

    page.reload()
    start(page)
    expect(page.locator("#players input").first).to_have_value("<b>Ana</b>")
    assert len(rows(database, tables.Session.id)) == 1


def test_words_are_kept_only_with_consent(page, database):
    start(page)
    unfold(page, "Words and privacy")
    press(page, "Keep words from now on")
    assert page.evaluate("document.activeElement.id") == "consent"
    page.get_by_label("Everyone here has agreed").check()
    press(page, "Keep words from now on")
    expect(page.locator("#display")).to_contain_text("Keeping words", use_inner_text=True)
    eventually(page, lambda: any(rows(database, tables.Turn.words)))
    page.get_by_role("button", name="Notice").click()
    expect(page.get_by_text("It is also keeping what is said")).to_be_visible()
    press(page, "Close")
    page.get_by_label("Everyone here has agreed").uncheck()
    expect(page.locator("#keeping")).to_be_hidden()
    assert rows(database, tables.Span.kind).count("words") == 1


def test_the_voice_is_learnt_outlasts_a_reload_is_saved_by_choice_and_is_forgotten(
    page, sent, monkeypatch
):
    def saved():
        return page.evaluate("JSON.parse(localStorage['sidecue.voicePrint'] ?? null)")

    def restart(state):
        start(page)
        expect(page.locator("#voice-text")).to_have_text(VOICE_STATES[state])

    monkeypatch.setattr(fakes, "SCRIPT", (fakes.SCRIPT[0], SENTENCE, ""))
    restart("unknown")
    press(page, "Learn my voice")
    expect(page.locator("#voice-text")).to_have_text(VOICE_STATES["enrolled"])
    page.reload()
    restart("enrolled")
    assert saved() is None

    unfold(page, "Your voice and name")
    page.get_by_label("Remember my voice").check()
    expect(page.locator("#voice-saved")).to_have_text("Your voice is saved on this device.")
    press(page, "End session")
    restart("saved")
    assert [each for each in sent if isinstance(each, Hello)][-1].voice_print == saved()

    page.reload()  # so the session waits, with the voice, and is not told yet
    unfold(page, "Your voice and name")
    press(page, "Forget my voice")
    assert saved() is None
    restart("unknown")
    expect(page.locator("#voice-saved")).to_have_text("Your voice is not saved on this device.")
    assert saved() is None


def test_choices_made_after_a_reload_reach_the_resumed_session(page, database):
    start(page)
    page.reload()
    for title, label in [("Speaker and", "who is speaking now"), ("Cue settings", "words with")]:
        unfold(page, title)
        page.get_by_label(label).check()
    page.get_by_label("Show captions").check()
    start(page)
    expect(page.locator("#speaking")).to_contain_text(re.compile(r"Player\d"))
    expect(page.locator("#caption")).to_contain_text("It may rain")
    expect(page.locator("#cue q")).to_contain_text("What do you think?")
    assert len(rows(database, tables.Session.id)) == 1

    press(page, "That was my voice")
    expect(page.locator("#cue-outcome")).to_have_text("That was your own voice.")
    press(page, "Sidecue missed one")
    eventually(page, lambda: "missed" in rows(database, tables.Span.cause))


def test_a_revoked_device_stops_and_can_pair_again(page, database, audit):
    start(page)
    with database.begin() as tx:
        tx.execute(delete(tables.Device))
    expect(page.get_by_role("alert")).to_contain_text("no longer paired")
    assert page.evaluate(LIVE_TRACKS) == []
    audit(page, "listen-pairing")

    field = page.get_by_label("Or paste a pairing link or a token")
    field.fill("https://192.168.1.20:8765/#pair=stale&sha256=00")
    press(page, "Pair")
    expect(page.get_by_role("alert")).to_contain_text("has been used, or is too old")
    field.fill(f' "{Tokens(database).create("Sam")}" ')
    press(page, "Pair")
    start(page)


def test_start_works_once_the_server_is_back(page, link):
    relay, _, call = link
    relay.is_down = True
    call(relay.cut)
    press(page, "Start listening")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    relay.is_down = False
    start(page)
    expect(page.get_by_role("alert")).to_have_count(0)
