"""The wearer's controls over voices and names, from the wire's messages to the wire's answers."""

import base64
import hashlib
from dataclasses import replace

import fakes
import numpy as np
import pytest
from fakes import QUESTION, REMARK, fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import (
    AskRecap,
    Bookmark,
    Configure,
    CorrectSpeaker,
    Display,
    Enrol,
    ForgetVoice,
    Hello,
    IgnorePlayer,
    MergePlayers,
    NamePlayer,
    Pause,
    ProtocolError,
    Shown,
    TeachName,
    Verdict,
    Wearer,
    parse_client_message,
)
from sidecue_bridge.recording import AUDIO
from sidecue_models.errors import DataError
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.people.voice_space import VoicePrint
from sidecue_models.wearer.reading import parts_read
from sidecue_models.wearer.saved_voice import SavedVoices

SENTENCE = "This is my own voice and I read it."
READER = 2


@pytest.fixture(autouse=True)
def say(monkeypatch):
    """Sets what a voice says from now on."""
    script = [*fakes.SCRIPT[:READER], SENTENCE]
    monkeypatch.setattr(fakes, "SCRIPT", script)
    return script.__setitem__


class Table:
    def __init__(self, stages=None, **hello):
        hello = Hello(token="", audio=AUDIO, **{"subscribe": ["turn"]} | hello)
        self.session, self.time = Session(stages or fake_stages(), hello), 0.0

    def give(self, given):
        told = self.session.tell(self.session.follow(given), None)
        return [message for message in told if self.session.is_due(message)]

    def hear(self, *parts):
        audio = Audio(self.time, talk(*parts))
        self.time = audio.end
        return self.give(audio)

    def enrol(self, *parts, seconds=5):
        asked = self.give(Enrol(start=self.time, end=self.time + seconds, sentence=SENTENCE))
        return asked + self.hear(*parts)

    def speaker_of(self, voice):
        return of("turn", self.hear(0.5, (voice, 2), 1))[-1].speaker


def of(kind, messages):
    return [message for message in messages if message.type == kind]


def code(messages):
    [outcome] = of("outcome", messages)
    assert outcome.ok == (outcome.code in ("done", "known"))
    return outcome.code


@pytest.mark.parametrize(
    ("texts", "parts"),
    [
        (["This is my own voice.", "I am reading these words out loud now."], [0, 1]),
        (["this is my own boys I'm reading these words out loud"], [0]),
        (["This is my own voice.", "I am.", "What?", "I am reeding those words out loud."], [0, 3]),
        (["This is my own voice."], []),
        (["This is my own voice."] * 3, []),
        (["I am going to the shop now, is this my bag or your own?"], []),
        (["now loud out words these reading am I voice own my is this"], []),
        (["", "..."], []),
    ],
)
def test_a_reading_may_be_misheard_but_not_partial_or_other_talk(texts, parts):
    assert (
        parts_read("This is my own voice. I am reading these words out loud now.", texts) == parts
    )


def test_only_whoever_reads_the_sentence_is_enrolled():
    table = Table()
    told = table.enrol(0.5, (REMARK, 2), 1, (READER, 2.5), 1, seconds=8)
    assert code(told) == "done"
    assert [(s.voice, s.voice_print) for s in of("settings", told)] == [("enrolled", None)]
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


@pytest.mark.parametrize(
    ("parts", "failure"), [((0.5, (QUESTION, 2), 5), "other_words"), ((8,), "no_speech")]
)
def test_a_companion_or_silence_fails_and_the_companion_still_gives_cues(parts, failure):
    table = Table()
    assert code(table.enrol(*parts)) == failure
    assert table.session.settings.voice == "unknown"
    assert of("cue", table.hear((QUESTION, 1.5), 1))


def test_a_long_reading_is_answered_only_once_the_reader_has_stopped():
    table = Table()
    told = table.enrol(0.5, (READER, 8), 1, seconds=10)
    kinds = [message.type for message in told]
    assert (code(told), kinds[-1]) == ("done", "outcome")
    assert kinds.count("turn") > 1
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


def test_a_pause_answers_an_enrolment_that_waits():
    table = Table()
    assert not of("outcome", table.enrol(1))
    assert code(table.give(Pause())) == "no_speech"


def test_a_reading_replaces_an_earlier_enrolment_and_a_failure_does_not():
    table = Table()
    table.give(Enrol(start=0, end=3))
    assert (table.speaker_of(REMARK), table.session.settings.voice) == ("Player0", "enrolled")
    assert code(table.enrol(8)) == "no_speech"
    assert table.speaker_of(REMARK) == "Player0"
    assert code(table.enrol(0.5, (READER, 2.5), 1)) == "done"
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


def test_a_sentence_that_anybody_might_say_is_refused():
    with pytest.raises(ProtocolError, match="6 words"):
        parse_client_message(
            '{"type": "enrol", "start": 0, "end": 5, "sentence": "It is . . . me"}'
        )


@pytest.fixture
def voice_print():
    table = Table(wearer=Wearer(keep_voice=True))
    table.enrol(0.5, (READER, 2.5), 1)
    assert table.session.settings.voice_print not in repr(table.session.settings)
    return table.session.settings.voice_print


def test_a_saved_voice_is_known_at_once_until_it_is_forgotten(voice_print):
    table = Table(voice_print=voice_print)
    settings = table.session.settings
    assert (settings.voice, settings.voice_print) == ("saved", voice_print)
    assert table.speaker_of(READER) == "Player0"
    [settings] = table.give(ForgetVoice())
    assert (settings.voice, settings.voice_print) == ("unknown", None)
    assert table.speaker_of(READER) == "Player1"


def test_a_print_that_is_damaged_or_another_models_is_refused_and_the_session_goes_on(voice_print):
    fingerprint, point, checksum = voice_print.split(".")

    def holding(*values):
        data = np.array(values, "<f4").tobytes()
        checksum = hashlib.sha256(data).hexdigest()[:16]
        return f"{fingerprint}.{base64.b64encode(data).decode()}.{checksum}"

    assert Table(voice_print=holding(0, 0, 1)).session.refusal is None
    damaged = [
        holding(1, 0),
        holding(0, 0, 0),
        holding(np.nan, 0, 1),
        holding(1e30, 0, 0),
        holding(),
    ]
    damaged += ["", "é.é.é", voice_print[:-1], f"{fingerprint}.B{point[1:]}.{checksum}"]
    tables = [(Table(voice_print=each), "damaged") for each in damaged]
    tables.append((Table(fake_stages(voice_model="other"), voice_print=voice_print), "another"))
    for table, cause in tables:
        refusal = table.session.refusal
        assert (refusal.code, refusal.fatal, cause in refusal.message) == (
            "bad_voice_print",
            False,
            True,
        )
        assert table.session.settings.voice == "unknown"
    assert table.speaker_of(READER) == "Player1"


def test_a_refitted_space_refuses_the_prints_of_the_last():
    space = SpeakerModel.load().space
    written = SavedVoices("", None, space).write(VoicePrint(np.ones_like(space.spread), 3))
    assert len(written) < 8192
    with pytest.raises(DataError, match="another voice model"):
        SavedVoices("", None, replace(space, projection=space.projection * 1.01)).read(written)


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


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_cooldown_follows_only_a_cue_that_was_shown(say, is_shown):
    say(REMARK, "I made this for you.")
    table = Table()

    def cues(*parts):
        """As at live pace, with no delay."""
        audio = Audio(table.time, talk(*parts))
        table.time = audio.end
        events = table.session.feed(audio)
        return of("cue", [m for e in events for m in table.session.tell([e], e.heard_at)])

    [first] = cues(0.5, (QUESTION, 2), 1)
    table.session.act(Shown(cue=first.id), table.time)
    [second] = cues(9, (REMARK, 2), 1)
    if is_shown:
        table.session.act(Shown(cue=second.id), table.time)
    assert len(cues(2, (REMARK, 2), 1)) == (not is_shown)


def test_an_ignored_voice_gives_no_cue_caption_or_recap_until_that_is_undone():
    table = Table(subscribe=["caption"])
    table.hear(0.5, (QUESTION, 2), 1)
    settings, outcome = table.give(IgnorePlayer(player="Player1"))
    assert (settings.ignored, outcome.text) == (["Player1"], "Player1 is ignored.")
    assert table.hear(10, (QUESTION, 2), 1) == []
    assert len(table.session.act(AskRecap(), table.time)[0].lines) == 1
    assert table.give(IgnorePlayer(player="Player1", ignore=False))[0].ignored == []
    assert [message.type for message in table.hear(1, (QUESTION, 2), 1)] == ["cue", "caption"]


@pytest.mark.parametrize(
    ("said", "result", "taught"),
    [
        ("Keeva.", "done", {"كيفا": ["keeva"]}),
        ("Sam?", "known", {}),
        ("Okay.", "other_words", {}),
        ("Um.", "other_words", {}),
        ("Shall we order some lunch?", "other_words", {}),
    ],
)
def test_a_name_is_taught_by_saying_it_and_that_gives_no_cue(say, said, result, taught):
    table = Table(wearer=Wearer(names=["كيفا", "Sam"], any_name=True))
    assert table.session.settings.unpronounceable == ["كيفا"]
    say(READER, said)
    table.give(TeachName(name="كيفا", start=0, end=2))
    told = table.hear(0.5, (READER, 0.7), 3)
    assert (code(told), of("cue", told)) == (result, [])
    settings = table.session.settings
    assert (settings.wearer.taught, bool(settings.unpronounceable)) == (taught, not taught)


def test_what_was_taught_reaches_the_recogniser_and_goes_with_its_name():
    heard = []

    class Recogniser(fakes.Recogniser):
        def words(self, samples, timed, names=None):
            heard.extend(saying.spelling for form in names.forms for saying in form.sayings)
            return super().words(samples, timed)

    wearer = Wearer(names=["Caoimhe"], taught={"Caoimhe": ["keeva"]})
    table = Table(fake_stages(recogniser=Recogniser()), wearer=wearer)
    table.speaker_of(REMARK)
    assert "Keeva" in heard
    for change, taught in ((Wearer(preset="quiet"), wearer.taught), (Wearer(names=["Al"]), {})):
        assert table.session.act(Configure(wearer=change), 4)[0].wearer.taught == taught


@pytest.mark.parametrize("any_name", [False, True])
def test_talk_about_the_wearer_is_told_only_by_choice(say, any_name):
    say(REMARK, "I saw Sam there.")

    class Backbone(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            return super().read([replace(line, text="") for line in lines], branches)

    stages = fake_stages(referent=fakes.Referent(Backbone()))
    table = Table(stages, wearer=Wearer(names=["Sam"], any_name=any_name))
    cues = of("cue", table.hear(0.5, (REMARK, 1.6), 1))
    assert [cue.text for cue in cues] == ["Player1 said your name"] * any_name


@pytest.mark.parametrize("consents", [False, True])
def test_marks_move_the_threshold_only_with_consent_and_each_once(consents):
    table = Table(wearer=Wearer(learn_from_marks=consents))
    [cue] = of("cue", table.hear(0.5, (QUESTION, 2), 1, (REMARK, 2), 1))
    shifts = []
    for mark in [Verdict(cue=cue.id, right=False)] * 2 + [Bookmark(time=6, missed=True)] * 2:
        table.session.act(mark, table.time)
        shifts.append(table.session.settings.wearer.odds_shift)
    assert (shifts[0] > 0, shifts[2] < shifts[0]) == (consents, consents)
    assert (shifts[1], shifts[3]) == (shifts[0], shifts[2])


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
