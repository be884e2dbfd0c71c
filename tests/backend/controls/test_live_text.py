"""Who is speaking, captions and recaps."""

import fakes
import pytest
from fakes import QUESTION, REMARK, fake_stages
from table import READER, Table, of

from sidecue_bridge.protocol import (
    AskRecap,
    Display,
    NamePlayer,
    Wearer,
)


def test_who_is_speaking_comes_early_and_holds_through_a_breath():
    table = Table(subscribe=["speaking"])
    table.hear(0.5, (REMARK, 2), 1, (QUESTION, 2), 1)
    table.session.act(NamePlayer(player="Player1", name="Ana"), table.time)
    start = table.time + 0.5
    told = of("speaking", table.hear(0.5, (REMARK, 2), 0.4, (REMARK, 2), 0.3, (QUESTION, 2), 2))
    assert [message.text for message in told] == ["Ana", "Player2", None]
    assert told[0].time - start < 0.8
    assert told[1].time - (start + 4.7) < 0.8
    assert told[2].time - (start + 6.7) < 1.0


def test_watching_for_speakers_changes_no_turn_and_adds_no_reading():
    def run(*subscribe):
        readings = []

        class Recogniser(fakes.Recogniser):
            def words(self, samples, timed, names=None):
                readings.append(len(samples))
                return super().words(samples, timed)

        table = Table(fake_stages(recogniser=Recogniser()), subscribe=["turn", *subscribe])
        return of("turn", table.hear(0.5, (REMARK, 5), 1, (QUESTION, 2), 1)), readings

    assert run("speaking", "caption") == run()


def test_captions_come_in_part_and_then_whole_and_fit_the_display(say):
    say(REMARK, "one two three four five six seven eight nine ten eleven twelve thirteen.")
    display = Display(width=16, height=3, font_sizes=[1], character_width=1)
    table = Table(subscribe=["caption"], display=display)
    first, *_, last = of("caption", table.hear(0.5, (REMARK, 5.3), 1))
    assert (first.final, last.final, last.name) == (False, True, "Player1")
    assert last.text == fakes.SCRIPT[REMARK]
    assert [line.text for line in last.layout.lines] == [
        "Player1",
        "... ten eleven",
        "twelve thirteen.",
    ]


@pytest.mark.parametrize("cue_words", [False, True])
def test_the_words_come_beneath_a_cue_by_choice(cue_words):
    table = Table(wearer=Wearer(cue_words=cue_words), display=Display(width=640, height=400))
    [cue] = of("cue", table.hear(0.5, (QUESTION, 1.5), 1))
    words = ["What do you think?"] * cue_words
    assert [line.text for line in cue.layout.lines] == ["Player1 asked you a question", *words]
    assert cue.words == (words[0] if words else None)


def test_a_recap_puts_a_question_first_until_the_wearer_answers():
    table = Table()
    table.enrol(0.5, (READER, 2.5), 1)
    table.hear((REMARK, 2), 1, (QUESTION, 1.5), 1, (REMARK, 2), 1)
    [recap] = table.session.act(AskRecap(), table.time + 0.25)
    assert [line.text for line in recap.lines] == [
        'Player2 asked you, 4 s ago: "What do you think?"',
        'Player1, 7 s ago: "It may rain later today."',
        'Player1, 1 s ago: "It may rain later today."',
    ]
    assert recap.text == 'Player2 said: "What do you think?"'
    table.hear((READER, 2), 1)
    [recap] = table.session.act(AskRecap(), table.time)
    assert [(line.speaker, line.unanswered) for line in recap.lines] == [
        (f"Player{number}", False) for number in (1, 2, 1)
    ]
    assert table.session.act(AskRecap(), table.time + 300)[0].lines == []
