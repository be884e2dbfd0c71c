"""What a wearer may turn on or put right, against a scripted server."""

import json

import pytest
from browsing import press
from playwright.sync_api import expect
from scripted import EXAMPLES, SERVER, last_sent, say, start

from sidecue_accessibility.settings import PRESETS
from sidecue_accessibility.wording import SENTENCE, VOICE_STATES

CLIENT = EXAMPLES["client"]
LONG = "I was thinking that we could all go to the lake, if it does not rain. " * 3 + "Can you?"
PRINT = SERVER["settings_voice"]["voice_print"]
SCREENS = [(390, 844), (375, 667), (320, 480), (844, 390), (667, 320), (1280, 800)]


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


def unfold(page, title):
    page.get_by_role("heading", name=title).click()


def stored(page, name):
    return json.loads(page.evaluate(f"localStorage['sidecue.{name}'] ?? 'null'"))


def answer(page, request, text, ok=True):
    say(page, "outcome", request=request, text=text, ok=ok)


def test_speaker_and_captions_come_by_choice_stay_in_place_and_never_go_stale(open_page, audit):
    page = open_page()
    speaker, caption = page.locator("#speaking .who"), page.locator("#caption-text")
    start(page)
    assert last_sent(page, "hello")["subscribe"] == ["turn"]
    expect(page.locator(".live:visible")).to_have_count(0)
    unfold(page, "Speaker and captions")
    page.get_by_label("Show who is speaking now").check()
    page.get_by_label("Show captions").check()
    assert last_sent(page, "configure")["subscribe"] == ["turn", "speaking", "caption"]

    places = "[...document.querySelectorAll('.live, #pause')].map((each) => each.offsetTop)"
    before = page.evaluate(places)
    say(page, "speaking")
    expect(speaker).to_have_text("Ana← left")
    expect(speaker).to_have_css("color", "rgb(76, 199, 110)")
    breath = "(quiet) => { socket.say(quiet); return speaking.textContent; }"
    assert "Ana" in page.evaluate(breath, SERVER["speaking_nobody"])
    expect(speaker).to_have_text("")
    say(page, "speaking", text="<b>" + "Ana " * 15)
    say(page, "caption", seconds=300)
    expect(caption).to_have_text("What do you …")
    say(page, "caption", text=LONG, final=True, seconds=300)
    say(page, "cue_words")
    expect(caption).to_have_text(LONG)
    assert caption.evaluate("(box) => box.scrollHeight - box.scrollTop - box.clientHeight") < 2
    assert page.evaluate(places) == before
    audit(page, "listen-captions")

    say(page, "merge", **{"from": "Player2", "into": "Player0"})
    expect(caption).to_be_empty()
    say(page, "caption", seconds=0.2)
    expect(caption).to_be_empty()
    say(page, "speaking")
    page.evaluate("repeated = null")
    expect(page.locator("#state")).to_have_text("Not connected")
    expect(speaker).to_have_text("")


def test_a_cue_and_the_end_of_its_words_fit_every_screen_beside_captions(open_page):
    page = open_page()
    page.evaluate("""localStorage["sidecue.subscribe"] = '["speaking", "caption"]'""")
    page.reload()
    start(page)
    say(page, "settings", wearer=PRESETS["easy_read"].model_dump())
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        say(page, "cue_words", words=LONG)
        assert page.locator("#cue").evaluate("(box) => box.scrollHeight <= box.clientHeight"), width
        expect(page.locator("#cue q")).to_contain_text("not rain. Can you?")
        expect(page.locator("#cue q")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Notice").click()
    expect(page.locator("#display :is(q, .live):visible")).to_have_count(0)


def test_what_was_missed_has_speakers_and_ages_and_outlasts_a_cue(open_page, audit):
    page = open_page()
    page.evaluate(  # so that the test can let a minute pass
        """() => {
          const every = setInterval;
          window.setInterval = (job, ms) => (ms > 1000 ? (window.age = job) && 0 : every(job, ms));
        }"""
    )
    start(page)
    say(page, "settings")
    press(page, "What did I miss?")
    assert last_sent(page, "ask_recap")
    say(page, "recap_lines")
    say(page, "cue")
    heads = page.locator("#lines p")
    expect(heads).to_have_text(["Ana asked you 12 seconds ago", "Player1 4 seconds ago"])
    expect(page.locator("#lines q")).to_have_text(
        ["What do you think?", "It may rain later today."]
    )
    audit(page, "listen-recap")
    page.evaluate(
        "() => { const now = Date.now; Date.now = () => now() + 6e5; age(); Date.now = now; }"
    )
    expect(heads.first).to_contain_text("10 minutes ago")
    press(page, "Close what was last said")
    expect(page.get_by_role("button", name="What did I miss?")).to_be_focused()


def test_only_the_server_says_what_it_knows_of_the_voice(open_page, audit):
    page = open_page()
    state, note = page.locator("#voice-text"), page.locator("#voice-note")
    start(page)
    say(page, "turn", speaker="Player0")
    expect(state).to_have_text(VOICE_STATES["unknown"])
    say(page, "settings", voice="guessed")
    press(page, "Learn my voice")
    assert last_sent(page, "enrol")["sentence"] == SENTENCE
    expect(note).to_contain_text(SENTENCE)
    say(page, "outcome_failed")
    expect(note).to_have_text(SERVER["outcome_failed"]["text"])
    expect(state).to_have_text(VOICE_STATES["guessed"])

    say(page, "settings_voice")
    assert stored(page, "voicePrint") == PRINT
    unfold(page, "Your voice and name")
    audit(page, "listen-voice")
    press(page, "Forget my voice")
    say(page, "settings_voice", voice_print="was on its way")
    assert (stored(page, "voicePrint"), last_sent(page, "forget_voice")["type"]) == (
        None,
        "forget_voice",
    )
    expect(page.locator("#voice-saved")).to_contain_text("has yet to forget it")


@pytest.mark.parametrize("cause", ["unticked", "refused", "revoked"])
def test_a_saved_voice_does_not_outlast_its_use(open_page, cause):
    page = open_page()
    start(page)
    say(page, "settings_voice")
    assert stored(page, "voicePrint") == PRINT
    if cause == "unticked":
        unfold(page, "Your voice and name")
        page.get_by_label("Remember my voice").uncheck()
    else:
        say(page, "error_revoked") if cause == "revoked" else say(
            page, "error", code="bad_voice_print"
        )
    assert stored(page, "voicePrint") is None


def test_a_name_is_warned_of_taught_and_brought_to_the_next_session(open_page):
    page = open_page()
    start(page)
    say(page, "settings_voice")
    expect(page.locator("#name-warning")).to_contain_text("cannot tell how R2D2 sounds")
    press(page, "Teach it now")
    assert last_sent(page, "teach_name")["name"] == "R2D2"
    expect(page.locator("#teach-note q")).to_be_in_viewport()
    taught = {"Caoimhe": ["key va"], "R2D2": ["are two"]}
    wearer = SERVER["settings_voice"]["wearer"] | {"taught": taught}
    say(page, "settings_voice", wearer=wearer, unpronounceable=[])
    answer(page, "teach_name", "It is learnt.")
    expect(page.locator("#teach-note")).to_have_text("It is learnt.")
    expect(page.locator("#name-warning")).to_be_hidden()

    unfold(page, "Cue settings")
    press(page, "Quiet")
    kept = {"taught": taught, "keep_voice": True, "learn_from_marks": True, "odds_shift": -0.25}
    assert kept.items() <= stored(page, "settings").items()
    expect(page.locator("#shift")).to_contain_text("more cues")
    page.get_by_label("Let my marks adjust").uncheck()
    assert last_sent(page, "configure")["wearer"] == {"learn_from_marks": False, "odds_shift": 0}
    page.get_by_label("whenever my name is heard").check()
    press(page, "Forget what I taught")
    assert {"taught": {}, "any_name": True}.items() <= stored(page, "settings").items()


def test_a_mistake_is_put_right_for_the_words_that_the_wearer_saw(open_page, audit):
    page = open_page()
    start(page)
    unfold(page, "Who is who")
    for number in (2, 3, 4, 0):
        say(page, "turn", speaker=f"Player{number}", person=f"p{number}-0", id=f"t{number + 5}")
    two, three, four, own = page.locator("#players li").all()

    def fix(row, button):
        row.locator("summary").click()
        row.get_by_role("button", name=button).click()

    two.locator("summary").click()
    say(page, "turn", id="t20", text="Newer words.")
    audit(page, "listen-people")
    two.get_by_role("button", name="That was my voice").click()
    assert last_sent(page, "correct_speaker") == CLIENT["correct_speaker"]
    expect(note := page.locator("#people-outcome")).to_contain_text("Not done yet")
    answer(page, "correct_speaker", "That was too long ago to change.", ok=False)
    expect(note).to_contain_text("too long ago")
    expect(two).to_contain_text("Newer words.")
    fix(own, "That was not my voice")
    assert last_sent(page, "correct_speaker") == CLIENT["correct_speaker"] | {
        "turn": "t5",
        "is_wearer": False,
    }
    fix(three, "Ignore this voice")
    assert last_sent(page, "ignore_player") == CLIENT["ignore_person"] | {"ignore": True}
    say(page, "settings", ignored=["Player3"])
    fix(three, "Stop ignoring this voice")
    assert last_sent(page, "ignore_player") == CLIENT["ignore_person"]
    four.locator("summary").click()
    four.get_by_label("The same person as").select_option(label="Ana")
    four.get_by_role("button", name="These two are one").click()
    assert last_sent(page, "merge_players") == CLIENT["merge_players"] | {
        "player": "p4-0",
        "into": "p2-0",
    }


def test_the_page_says_what_to_expect_with_no_camera(open_page):
    page = open_page()
    page.get_by_text("With no camera, Sidecue misses more").click()
    expect(notice := page.locator("#no-camera p")).to_be_visible()
    page.locator("#camera").select_option(label="The usual camera")
    start(page)
    page.wait_for_function("() => video.srcObject")
    expect(notice).to_be_hidden()
    page.evaluate("video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(notice).to_be_visible()
