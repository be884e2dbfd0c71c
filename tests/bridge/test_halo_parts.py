import json
from pathlib import Path

import pytest

from sidecue_bridge.halo import glasses
from sidecue_bridge.halo.glasses import Packets, Press, Still
from sidecue_bridge.halo.presenter import Presenter
from sidecue_bridge.protocol import (
    AskRecap,
    Bookmark,
    Continue,
    CorrectSpeaker,
    Cue,
    IgnorePlayer,
    Merge,
    Pause,
    Recap,
    Verdict,
    WearerSettings,
    parse_server_message,
)

EXAMPLES = json.loads((Path(__file__).parents[2] / "docs/protocol.examples.json").read_text())
CUE = Cue(**EXAMPLES["server"]["cue"])


def example(name):
    return parse_server_message(json.dumps(EXAMPLES["server"][name]))


def words(layout):
    return " ".join(line.text for line in layout.lines) if layout else ""


@pytest.fixture
def presenter():
    presenter = Presenter(WearerSettings())
    assert words(presenter.screen("listening", 0)) == "Listening"
    assert presenter.screen("listening", 2) is None
    return presenter


def test_a_cue_stays_for_its_seconds(presenter):
    presenter.take(CUE, 10)
    assert presenter.screen("listening", 12.9) == CUE.layout
    assert presenter.screen("listening", 13) is None


@pytest.mark.parametrize("state", ["paused", "no_audio", "disconnected"])
def test_no_cue_hides_that_hearing_has_stopped_or_comes_back_after(presenter, state):
    presenter.take(CUE, 10)
    assert presenter.screen(state, 10.5) == presenter.notice(state)
    assert words(presenter.screen("listening", 11)) == "Listening"


def test_a_cue_is_taken_back_when_its_speaker_proves_to_be_the_wearer(presenter):
    presenter.take(CUE, 10)
    presenter.take(Merge(source="Player7", into="Player0"), 10)
    assert presenter.screen("listening", 10) == CUE.layout
    presenter.take(Merge(source=CUE.speaker, into="Player0"), 11)
    assert words(presenter.screen("listening", 11)) == "That was your own voice"


def test_running_behind_shows_between_cues(presenter):
    presenter.take(CUE, 10)
    assert presenter.screen("behind", 11) == CUE.layout
    assert words(presenter.screen("behind", 13)) == "Running behind"


def test_a_long_press_marks_the_cue_wrong_or_else_bookmarks(presenter):
    presenter.take(CUE, 10)
    assert presenter.press(Press.LONG, "listening", 11) == Verdict(cue=CUE.id, right=False)
    assert words(presenter.screen("listening", 11)) == "Marked wrong"
    assert presenter.press(Press.LONG, "listening", 20) == Bookmark()


def test_a_double_press_pauses_in_any_state(presenter):
    assert presenter.press(Press.DOUBLE, "disconnected", 3) == Pause()
    assert presenter.press(Press.SINGLE, "paused", 4) is None
    assert presenter.press(Press.DOUBLE, "paused", 5) == Continue()


def test_presses_turn_the_pages_of_a_recap_in_the_displays_letters(presenter):
    assert presenter.press(Press.SINGLE, "listening", 3) == AskRecap()
    words_said = "meet at the café " * 10
    presenter.take(Recap(text=f"Zoë said: {words_said}", words=words_said), 3)
    pages = []
    while page := presenter.screen("listening", 4):
        pages.append(words(page))
        assert presenter.press(Press.SINGLE, "listening", 4) is None
    assert len(pages) > 1
    assert " ".join(pages) == "Zoe said:" + " meet at the cafe" * 10


def test_a_recap_begins_with_the_question_and_a_long_press_on_it_marks_a_miss(presenter):
    presenter.take(example("recap_lines"), 3)
    assert words(presenter.screen("listening", 3)).startswith("Ana asked you, 12 s ago")
    presenter.press(Press.SINGLE, "listening", 4)
    assert words(presenter.screen("listening", 4)).startswith("Player1, 4 s ago")
    assert presenter.press(Press.LONG, "listening", 4) == Bookmark(missed=True)


@pytest.mark.parametrize(
    ("presses", "offer", "action"),
    [
        (1, "Hold: that was me", CorrectSpeaker(turn="t7", is_wearer=True)),
        (2, "Hold: ignore that voice", IgnorePlayer(player="p2-0")),
        (3, "", Bookmark()),
    ],
)
def test_after_a_wrong_cue_the_button_offers_its_likely_causes(presenter, presses, offer, action):
    presenter.take(CUE.model_copy(update={"person": "p2-0"}), 10)
    presenter.press(Press.LONG, "listening", 11)
    for _ in range(presses):
        assert presenter.press(Press.SINGLE, "listening", 11) is None
    assert words(presenter.screen("listening", 11)) == offer
    assert presenter.press(Press.LONG, "listening", 12) == action


def test_a_cue_covers_a_caption_which_covers_the_speaker_and_none_hides_trouble(presenter):
    for message in (example("speaking"), example("caption"), CUE):
        presenter.take(message, 10)
    shown = [words(presenter.screen("listening", now)) for now in (11, 13.5, 14)]
    assert shown == [words(CUE.layout), "< Ana What do you", "< Ana"]
    assert words(presenter.screen("behind", 15)) == "Running behind"
    assert words(presenter.screen("no_audio", 16)) == "No sound"
    assert [words(presenter.screen("listening", now)) for now in (17, 20)] == ["Listening", ""]


def test_a_still_that_is_cut_off_or_endless_does_not_spoil_the_next():
    packets = Packets()
    start, end = bytes([glasses.STILL_START]), bytes([glasses.STILL_END])
    part = bytes([glasses.STILL_PART]) + b"x" * 200
    for packet in [part, end, start, *[part] * 3000, end, start, part]:
        assert packets.read(packet, 1) is None
    assert [packets.read(packet, 2) for packet in (start, part)] == [None, None]
    assert packets.read(end, 3.5) == Still(b"x" * 200, 1.5)


def test_sound_that_waited_in_the_glasses_has_its_age():
    packets, sound = Packets(), bytes([glasses.SOUND]) + bytes(5 * glasses.FRAME_BYTES)
    assert packets.read(bytes([glasses.BACKLOG, 0, 15]), 7) is None
    ages = [packets.read(sound, now).age for now in (7, 7.01, 7.02, 7.03)]
    assert ages == pytest.approx([0.1, 0.06, 0.02, 0])
