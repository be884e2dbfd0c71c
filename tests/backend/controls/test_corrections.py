"""The wearer puts right who is who."""

import pytest
from fakes import QUESTION, REMARK
from table import READER, Table, code, of

from sidecue_bridge.protocol import (
    AskRecap,
    CorrectSpeaker,
    IgnorePlayer,
    MergePlayers,
    NamePlayer,
    ProtocolError,
)


def test_that_was_me_and_that_was_not_me():
    table = Table()
    [cue] = of("cue", table.hear(0.5, (QUESTION, 2), 1))
    told = table.give(CorrectSpeaker(turn=cue.turn, is_wearer=True))
    assert [message.type for message in told] == ["merge", "settings", "outcome"]
    [recap] = table.session.act(AskRecap(), table.time)
    assert (recap.words, recap.lines) == (None, [])
    assert table.speaker_of(QUESTION) == "Player0"
    assert code(table.give(CorrectSpeaker(turn=cue.turn, is_wearer=False))) == "done"
    assert table.session.settings.voice == "unknown"
    assert of("cue", table.hear(10, (QUESTION, 2), 1))
    assert code(table.give(CorrectSpeaker(turn="t999", is_wearer=True))) == "too_old"


def test_two_players_become_one_who_keeps_the_name():
    table = Table()
    assert (table.speaker_of(REMARK), table.speaker_of(QUESTION)) == ("Player1", "Player2")
    table.session.act(NamePlayer(player="Player2", name="Ana"), table.time)
    told = table.give(MergePlayers(player="Player2", into="Player1"))
    assert [(merge.source, merge.into) for merge in of("merge", told)] == [("Player2", "Player1")]
    assert told[-1].text == "Both are now Ana."
    assert code(table.give(MergePlayers(player="Player2", into="Player1"))) == "no_player"


def test_a_freed_label_goes_to_a_stranger_and_an_id_stays_with_its_person():
    table = Table()
    first, second = (of("turn", table.hear(0.5, (v, 2), 1))[-1] for v in (REMARK, QUESTION))
    [merge] = of("merge", table.give(MergePlayers(player=second.person, into=first.person)))
    assert (merge.from_person, merge.into_person) == (second.person, first.person)
    stranger = of("turn", table.hear(0.5, (READER, 3), 1))[-1]
    assert stranger.speaker == second.speaker
    assert stranger.person not in (first.person, second.person)

    [settings] = table.session.act(NamePlayer(player=second.person, name="Ana"), table.time)
    assert settings.players == {first.speaker: "Ana"}
    assert table.give(IgnorePlayer(player=second.person))[0].ignored == [first.speaker]
    again = table.give(MergePlayers(player=second.person, into=first.person))
    assert (code(again), of("merge", again)) == ("done", [])


@pytest.mark.parametrize("whom", ["p0-0", "p1-7", "p000001-0"])
def test_an_id_that_is_the_wearers_or_nobodys_changes_nothing(whom):
    table = Table()
    table.speaker_of(REMARK)
    assert code(table.give(IgnorePlayer(player=whom))) == "no_player"
    with pytest.raises(ProtocolError, match="does not know"):
        table.session.act(NamePlayer(player=whom, name="Ana"), table.time)


def test_not_me_keeps_what_else_is_known_of_a_saved_voice(voice_print):
    table = Table(voice_print=voice_print)
    table.speaker_of(READER)
    turn = of("turn", table.hear(0.5, (QUESTION, 2), 1))[-1]
    assert code(table.give(CorrectSpeaker(turn=turn.id, is_wearer=False))) == "done"
    assert (table.session.settings.voice, table.speaker_of(READER)) == ("saved", "Player0")


def test_an_ignored_voice_gives_no_cue_caption_or_recap_until_that_is_undone():
    table = Table(subscribe=["caption"])
    table.hear(0.5, (QUESTION, 2), 1)
    settings, outcome = table.give(IgnorePlayer(player="Player1"))
    assert (settings.ignored, outcome.text) == (["Player1"], "Player1 is ignored.")
    assert table.hear(10, (QUESTION, 2), 1) == []
    [recap] = table.session.act(AskRecap(), table.time)
    assert (recap.words, recap.lines) == (None, [])
    assert table.give(IgnorePlayer(player="Player1", ignore=False))[0].ignored == []
    assert len(table.session.act(AskRecap(), table.time)[0].lines) == 1
    assert [message.type for message in table.hear(1, (QUESTION, 2), 1)] == ["cue", "caption"]
