"""A session with no socket and no clock: the models' events in, messages out."""

from dataclasses import replace

import fakes
import pytest
from fakes import QUESTION, REMARK, fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge import protocol
from sidecue_bridge.protocol import (
    AskRecap,
    Configure,
    Continue,
    Display,
    End,
    Hello,
    KeepWords,
    NamePlayer,
    Pause,
    ProtocolError,
    Wearer,
)
from sidecue_bridge.recording import AUDIO
from sidecue_models.events import (
    Assessment,
    Forecast,
    Merged,
    NameHeard,
    SecondLook,
    Turn,
    UnderWay,
)
from sidecue_models.referent.model import Referent

ASKED = Turn(
    start=9,
    end=10,
    heard_at=10.3,
    speaker=2,
    text="What do you think?",
    to={"Player0": 0.99, "Player1": 0.01},
    names_wearer=False,
    faced_wearer=True,
    may_be_wearer=False,
    place=0.1,
    prompt="",
    frame=None,
)
ASIDE = replace(ASKED, text="She has not tried it.", to={"Player1": 1}, about={"Player0": 0.99})


def new_session(stages=None, **hello):
    return Session(stages or fake_stages(), Hello(token="", audio=AUDIO, **hello))


def due(session, *events):
    return [message for message in session.tell(events, None) if session.is_due(message)]


def later(turn, seconds, **changes):
    times = {name: getattr(turn, name) + seconds for name in ("start", "end", "heard_at")}
    return replace(turn, **times | changes)


def test_sound_alone_drives_a_session():
    session, sound = new_session(), talk(0.5, (REMARK, 2), 1, (QUESTION, 1.5))
    [cue] = due(session, *session.feed(Audio(0, sound)), *session.feed(End()))
    assert (cue.text, cue.layout) == ("Player2 asked you a question", None)


@pytest.mark.parametrize("is_hurried", [False, True])
def test_a_hurried_turn_goes_without_its_frame(is_hurried):
    session = new_session()
    session.hurry(is_hurried)
    for time in (1, 2):
        session.feed(session.look(time, fakes.jpeg()))
    turn, *_ = session.feed(Audio(0, talk(0.5, (QUESTION, 1.5), 1)))
    assert (turn.frame is None) is is_hurried


def test_a_frame_serves_its_speakers_next_turns_until_it_is_old():
    class Noting(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            framed[:] = [bool(line.frames) for line in lines]
            return super().read(lines, branches, cache)

    session, turns, framed = new_session(fake_stages(referent=Referent(Noting()))), [], []
    for start in (0, 12, 24):
        for time in (1, 2):
            session.feed(session.look(start + time, fakes.jpeg()))
        events = session.feed(Audio(start, talk(0.5, (QUESTION, 1.5), 2)))
        turns += [event for event in events if isinstance(event, Turn)]
    first, second, third = (turn.frame for turn in turns)
    assert first is second
    assert third is not None
    assert third is not first
    assert framed == [True, False, True]  # the model reads each once


def test_a_cue_follows_the_settings_and_display_of_the_moment():
    session = new_session(wearer=Wearer(preset="vibration"))
    [first] = due(session, ASKED)
    assert (first.channels, first.seconds, first.direction) == (["vibration"], 3, "left")
    wearer = Wearer(cues={"question": ["text", "tone"]}, cue_seconds=30)
    [settings] = session.act(Configure(wearer=wearer, display=Display(width=640, height=400)), 11)
    assert settings.wearer.cues["name"] == ["vibration"]
    [cue] = due(session, later(ASKED, 60))
    assert (cue.channels, cue.seconds, cue.id != first.id) == (["text", "tone"], 30, True)
    assert [line.text for line in cue.layout.lines] == ["Player2 asked you a question", "< left"]


def test_a_new_nickname_is_listened_for_at_once():
    class Calls(fakes.Recogniser):
        def words(self, *arguments, **options):
            return [replace(super().words(*arguments, **options)[0], text="Sam.")]

    session = new_session(fake_stages(recogniser=Calls()))

    def is_named(time):
        events = session.feed(Audio(time, talk(0.5, (REMARK, 1.5), 1)))
        return any(event.names_wearer for event in events if isinstance(event, Turn))

    assert not is_named(0)
    session.act(Configure(wearer=Wearer(names=["Sam"])), 3)
    assert is_named(3)


def test_whom_a_turn_is_about_and_the_forecast_go_to_subscribers_and_to_the_policy():
    forecast = Forecast(10.4, {"Player0": 0.99, "Player1": 0.01})
    assert due(new_session(), ASIDE, forecast) == []
    turn, told = due(new_session(subscribe=["turn", "forecast"]), ASIDE, forecast)
    assert (turn.about, told.turn, told.next) == ({"Player0": 0.99}, turn.id, forecast.next)
    for kind, text in ("mentioned", "Player2 mentioned you"), ("next", "You may be next"):
        [cue] = due(new_session(wearer=Wearer(cues={kind: ["text"]})), ASIDE, forecast)
        assert (cue.kind, cue.text) == (kind, text)


def test_a_name_is_suggested_once_and_used_only_when_accepted():
    session, heard = new_session(), NameHeard("Ana", 2, 0.99)
    assert due(session, replace(heard, chance=0.2), replace(heard, player=0)) == []
    [suggestion] = due(session, heard, replace(heard, name="ANA"))
    assert (suggestion.player, suggestion.text) == ("Player2", "Player2 may be Ana")
    assert due(session, ASKED)[0].text.startswith("Player2")
    assert session.act(NamePlayer(player="Player2", name="Ana"), 11)[0].players == {
        "Player2": "Ana"
    }
    [cue] = due(session, later(ASKED, 60), NameHeard("Ben", 2, 1), NameHeard("Ana", 1, 1))
    assert (cue.speaker, cue.text) == ("Player2", "Ana asked you a question")
    assert session.act(NamePlayer(player="Player2", name=None), 71)[0].players == {}


def test_a_name_follows_its_person_through_a_merge():
    session = new_session()
    session.act(NamePlayer(player="Player4", name="Ana"), 0)
    _, settings, cue = due(session, Merged(4, 2), ASKED)
    assert (settings.players, cue.text) == ({"Player2": "Ana"}, "Ana asked you a question")
    assert due(session, Merged(2, 0))[-1].players == {}


def test_what_did_i_miss_gives_the_last_words_to_the_wearer_even_with_cues_off():
    off = Wearer(cues={"question": [], "addressed": []})
    session = new_session(wearer=off, display=Display(width=120, height=40))
    assert session.act(AskRecap(), 0)[0].words is None
    offer = later(ASKED, 1.5, text="There is more in the oven.")
    nod, own = later(ASKED, 3, text="Mm-hmm."), later(ASKED, 4, may_be_wearer=True)
    assert due(session, ASKED, offer, nod, own, later(ASIDE, 5)) == []
    [recap] = session.act(AskRecap(), 60)
    assert recap.text == 'Player2 said: "What do you think? There is more in the oven."'
    assert " ".join(line.text for page in recap.pages for line in page.lines) == recap.text
    assert session.act(AskRecap(), 320)[0].words is None


def test_words_that_turn_out_to_be_the_wearers_own_are_no_recap():
    session = new_session()
    due(session, ASKED, Merged(2, 0))
    assert session.act(AskRecap(), 20)[0].words is None


def weighed(turn, chance, moment="ended", **changes):
    return replace(turn, assessment=Assessment(chance, 0.9, moment), **changes)


def test_a_long_turn_is_cued_while_it_goes_on_and_no_word_is_told_twice():
    session = new_session(subscribe=["turn"])
    opening = weighed(ASKED, 0.99, "under way", text="Sam, when you...")
    whole = weighed(ASKED, 0.99, text="Sam, when you have time, come here.", end=14, heard_at=14)
    assert due(session, UnderWay(weighed(opening, 0.5, "under way"))) == []
    first, cue, rest = due(session, UnderWay(opening), whole)
    assert (cue.turn, cue.end, first.for_wearer) == (first.id, 10, 0.99)
    assert (rest.start, rest.end, rest.text) == (10, 14, "have time, come here.")
    assert session.act(AskRecap(), 15)[0].words == whole.text


@pytest.mark.parametrize(
    ("opening", "whole", "rest"),
    [
        ("Sam, did you break?", "Sam, did you bring it?", "bring it?"),
        ("Um, Sam, are you", "Sam, are you in?", "in?"),
        ("Sam will you", "Hey Sam, will you come?", "come?"),
        ("Sam, you know.", "Sam, you said that you know.", "said that you know."),
        ("Sam, are you in?", "Sam, are you in?", ""),
    ],
)
def test_the_rest_of_a_turn_that_was_cued_early_loses_no_word(opening, whole, rest):
    early = UnderWay(weighed(ASKED, 0.99, "under way", text=opening))
    ended = weighed(ASKED, 0.99, text=whole, end=12, heard_at=12.3)
    assert due(new_session(subscribe=["turn"]), early, ended)[-1].text == rest


@pytest.mark.parametrize("speakers", [(2, 1), (2, None), (None, 1), (None, None)])
@pytest.mark.parametrize("span", [(8, 9.8), (9.4, 10), (9.4, 11)])
def test_a_turn_that_overlaps_one_cued_early_is_told_whole(speakers, span):
    asked = replace(ASKED, speaker=speakers[0])
    early = UnderWay(weighed(asked, 0.99, "under way", text="Sam, did you"))
    other = weighed(ASKED, 0.01, text="Oh, you dropped it.", speaker=speakers[1])
    other = replace(other, start=span[0], end=span[1])
    whole = weighed(asked, 0.99, text="Sam, did you bring it?", end=12, heard_at=12.3)
    _, _, *turns = due(new_session(subscribe=["turn"]), early, other, whole)
    assert [(t.start, t.end, t.text) for t in turns] == [(*span, other.text), (10, 12, "bring it?")]


def test_two_who_begin_together_are_told_apart_and_a_speaker_named_anew_is_not():
    early = UnderWay(weighed(ASKED, 0.99, "under way", text="Sam, did you"))
    other = weighed(ASKED, 0.01, text="Oh no.", speaker=1)
    whole = weighed(ASKED, 0.99, text="Sam, did you?", speaker=3, start=8.6)
    session = new_session(subscribe=["turn", "forecast"])
    first, _, second, forecast = due(session, early, other, whole, Forecast(10.4, {}))
    assert (second.text, forecast.turn) == ("Oh no.", first.id)


def test_a_second_look_cues_a_doubtful_question_and_never_a_cued_one():
    again = SecondLook(weighed(ASKED, 0.9, "unanswered", heard_at=12.5))
    turn, cue = due(new_session(subscribe=["turn"]), weighed(ASKED, 0.2), again)
    assert (cue.turn, cue.confidence) == (turn.id, 0.9)
    assert len(due(new_session(), weighed(ASKED, 0.9), again)) == 1


def test_an_ignored_voice_gives_no_cue_and_no_recap():
    session = new_session()
    assert due(session, weighed(ASKED, 0.99, is_ignored=True)) == []
    assert session.act(AskRecap(), 11)[0].words is None


def test_a_call_in_what_was_taken_for_the_wearers_voice_is_from_someone():
    assert due(new_session(), weighed(ASKED, 0.6, speaker=0)) == []
    [cue] = due(new_session(), weighed(ASKED, 0.99, speaker=0))
    assert cue.text == "Someone asked you a question"


def test_speech_from_before_a_pause_never_cues():
    session = new_session()
    assert session.act(Pause(), 10)[0].paused
    assert due(session, ASKED) == []
    assert not session.act(Continue(), 11)[0].paused
    assert due(session, later(ASKED, 0.5)) == []
    assert isinstance(due(session, later(ASKED, 3))[0], protocol.Cue)


def test_words_are_kept_only_with_consent():
    session = new_session()
    with pytest.raises(ProtocolError, match="agreed"):
        session.act(KeepWords(keep=True), 0)
    assert not session.settings.keep_words
    assert session.act(KeepWords(keep=True, consent=True), 0)[0].keep_words
    assert not session.act(KeepWords(keep=False), 0)[0].keep_words
