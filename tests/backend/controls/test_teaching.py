"""Only the whole name is taught, and no companion's remark."""

import pytest
from fakes import QUESTION, REMARK
from table import READER, Table, code, of

from sidecue_bridge.protocol import Pause, TeachName, Wearer
from sidecue_models.wearer.teaching import may_be_name


def teaching(**hello):
    table = Table(wearer=Wearer(names=["Xhevdet"], any_name=True), **hello)
    table.give(TeachName(name="Xhevdet", start=0, end=5))
    return table


@pytest.mark.parametrize(
    ("before", "lost", "after"),
    [((0.5, (READER, 0.7)), 1, (6,)), ((0.5,), 1, ((READER, 0.7), 6)), ((0.5,), 4, (3,))],
)
def test_a_name_that_a_gap_has_cut_or_swallowed_is_not_taught(say, before, lost, after):
    say(READER, "Jeff.")
    table = teaching()
    told = table.hear(*before)
    table.time += lost
    assert code(told + table.hear(*after)) == "interrupted"
    assert table.session.settings.wearer.taught == {}


def test_a_name_that_a_pause_has_cut_is_not_taught(say):
    say(READER, "Jeff.")
    table = teaching()
    assert code(table.hear(0.5, (READER, 0.7)) + table.give(Pause())) == "interrupted"


def test_a_name_that_is_clear_of_a_gap_is_taught(say):
    say(READER, "Jevdet.")
    table = teaching()
    table.hear(0.5)
    table.time += 1
    assert code(table.hear(1, (READER, 0.7), 2)) == "done"


def test_a_reading_that_a_gap_has_spoilt_says_so():
    table = Table()
    told = table.enrol(0.5)
    table.time += 3
    assert code(told + table.hear((REMARK, 1), 3)) == "interrupted"


def test_everyday_talk_is_passed_over_and_the_name_after_it_is_taught(say):
    say(QUESTION, "Are you hungry?")
    say(READER, "Jevdet.")
    table = teaching()
    told = table.hear(0.5, (QUESTION, 1), 1, (READER, 0.7), 3)
    assert (code(told), of("cue", told)) == ("done", [])
    assert table.session.settings.wearer.taught == {"Xhevdet": ["jevdet"]}


@pytest.mark.parametrize(
    ("then", "result", "taught"),
    [((READER, 0.7), "done", {"Xhevdet": ["jevdet"]}), (1, "other_voice", {})],
)
def test_a_companions_word_is_not_taught_to_a_wearer_whose_voice_is_known(
    voice_print, say, then, result, taught
):
    say(REMARK, "Emily.")
    say(READER, "Jevdet.")
    table = teaching(voice_print=voice_print)
    assert code(table.hear(0.5, (REMARK, 1), 1, then, 4)) == result
    assert table.session.settings.wearer.taught == taught


@pytest.mark.parametrize(
    ("name", "said", "taught"),
    [
        ("R2D2", "R2-D2.", ["r2 d2"]),
        ("Kaynine", "K9!", ["k9"]),
        ("42", "42.", ["42"]),
        ("زوي", "Zoë.", ["zoë"]),
        ("Juan", "1.", None),  # it would be heard all day
    ],
)
def test_what_is_taught_keeps_its_digits_and_accents(say, name, said, taught):
    table = Table(wearer=Wearer(names=[name]))
    assert lesson(table, say, said, name).code == ("done" if taught else "other_words")
    settings = table.session.settings
    assert (settings.wearer.taught.get(name), settings.unpronounceable) == (taught, [])


def lesson(table, say, words, name="Xhevdet"):
    """One try, in which only somebody other than the wearer speaks."""
    say(REMARK, words)
    table.give(TeachName(name=name, start=table.time, end=table.time + 2))
    [outcome] = of("outcome", table.hear(0.5, (REMARK, 0.7), 3))
    return outcome


@pytest.mark.parametrize(
    ("name", "tries", "codes", "taught"),
    [
        ("Seo-yeon", ["See you on."], ["done"], ["see you on"]),
        ("Sam", ["Sam."], ["known"], None),
        ("דוד", ["Keeva.", "Kiva."], ["other_voice", "done"], ["kiva"]),
        ("דוד", ["Keeva.", "Emily.", "Keeva."], ["other_voice"] * 3, None),
        ("דוד", ["Are you hungry?"] * 2, ["other_voice"] * 2, None),
    ],
)
def test_a_caregiver_teaches_what_sounds_as_it_is_spelt_or_comes_in_two_tries_running(
    voice_print, say, name, tries, codes, taught
):
    table = Table(wearer=Wearer(names=[name]), voice_print=voice_print)
    assert [lesson(table, say, words, name).code for words in tries] == codes
    assert table.session.settings.wearer.taught.get(name) == taught
    assert table.speaker_of(READER) == "Player0"


def test_a_caregivers_first_try_is_shown_and_only_new_speech_for_that_name_confirms_it(
    voice_print, say
):
    table = Table(wearer=Wearer(names=["محمد", "דוד"]), voice_print=voice_print)
    text = 'Sidecue heard somebody else say "keeva". If that is your name, teach it once more.'
    assert lesson(table, say, "Keeva.", "محمد").text == text
    assert code(table.give(TeachName(name="محمد", start=0, end=2))) == "other_voice"
    assert lesson(table, say, "Keeva.", "דוד").code == "other_voice"


@pytest.mark.parametrize(
    ("heard", "name"),
    [("see you on", "Seo-yeon"), ("see you on", "思源"), ("rose", "روز"), ("javed it", "Xhevdet")],
)
def test_a_name_may_be_written_as_common_words(heard, name):
    assert may_be_name(heard.split(), name)


@pytest.mark.parametrize("name", ["Seo-yeon", "كيفا", "42"])
@pytest.mark.parametrize("heard", ["bye", "bye emily", "good morning", "see you later"])
def test_a_greeting_is_no_name(heard, name):
    assert not may_be_name(heard.split(), name)
