"""What the wearer teaches, chooses and reports changes their cues."""

from dataclasses import replace

import fakes
import pytest
from fakes import QUESTION, REMARK, fake_stages, talk
from table import READER, Table, code, of

from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import (
    Bookmark,
    Configure,
    Shown,
    TeachName,
    Verdict,
    Wearer,
)
from sidecue_models.cue.model import CueModel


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


@pytest.mark.parametrize(
    ("said", "result", "taught"),
    [
        ("Keeva.", "done", {"كيفا": ["keeva"]}),
        ("Sam?", "done", {"كيفا": ["sam"]}),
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


@pytest.mark.parametrize("name", ["Sam", "sam", "Sam Jones"])
def test_a_name_that_is_heard_already_needs_no_teaching(say, name):
    table = Table(wearer=Wearer(names=["Priya", name]))
    say(READER, "Sam?")
    table.give(TeachName(name=name, start=0, end=2))
    assert code(table.hear(0.5, (READER, 0.7), 3)) == "known"
    assert table.session.settings.wearer.taught == {}


def test_a_lucky_guess_at_an_unpronounceable_name_does_not_stop_its_teaching(say):
    class Recogniser(fakes.Recogniser):
        def words(self, samples, timed, names=None):
            say(READER, "محمد." if names and names.forms else "Muhammad.")
            return super().words(samples, timed)

    table = Table(fake_stages(recogniser=Recogniser()), wearer=Wearer(names=["محمد"]))
    for _ in range(2):  # a poor first lesson can be added to
        table.give(TeachName(name="محمد", start=table.time, end=table.time + 2))
        assert code(table.hear(0.5, (READER, 0.7), 3)) == "done"
    settings = table.session.settings
    assert (settings.wearer.taught, settings.unpronounceable) == ({"محمد": ["muhammad"]}, [])
    assert [turn.text for turn in of("turn", table.hear((READER, 0.7), 1))] == ["محمد."]


@pytest.mark.models
def test_a_second_look_gives_no_cue_for_a_name_that_was_taught_but_the_next_call_does(say):
    table = Table(fake_stages(cue=CueModel.load()), wearer=Wearer(names=["Sam"]))
    say(READER, "Sam?")
    table.give(TeachName(name="Sam", start=0, end=8))
    told = table.hear(0.5, (READER, 0.7), 3)
    assert (code(told), of("cue", told)) == ("known", [])
    assert len(of("cue", table.hear((READER, 0.7), 3))) == 1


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


class AlwaysToTheGroup(fakes.Backbone):
    def read(self, lines, branches=(), cache=None):
        return super().read([replace(line, text="") for line in lines], branches)


@pytest.mark.parametrize("any_name", [False, True])
def test_talk_about_the_wearer_is_told_only_by_choice(say, any_name):
    say(REMARK, "I saw Sam there.")
    stages = fake_stages(referent=fakes.Referent(AlwaysToTheGroup()))
    table = Table(stages, wearer=Wearer(names=["Sam"], any_name=any_name))
    cues = of("cue", table.hear(0.5, (REMARK, 1.6), 1))
    assert [cue.text for cue in cues] == ["Player1 said your name"] * any_name


@pytest.mark.parametrize(
    ("first", "second", "texts"),
    [
        ("I saw Sam there.", REMARK, ["Player1 said your name", "Player2 said your name"]),
        ("I saw Sam there.", QUESTION, ["Player1 said your name"]),
        (
            "It may rain later.",
            QUESTION,
            ["Player1 is talking to everyone", "Player1 said your name"],
        ),
    ],
)
def test_a_name_straight_after_a_cue_is_told_once_for_each_remark(say, first, second, texts):
    wearer = Wearer(names=["Sam"], any_name=True, cues={"group": ["text"] * ("Sam" not in first)})
    table = Table(fake_stages(referent=fakes.Referent(AlwaysToTheGroup())), wearer=wearer)
    say(QUESTION, first)
    told = table.hear(0.5, (QUESTION, 1.6), 0.8)
    say(second, "Sam was there too.")
    assert [cue.text for cue in of("cue", told + table.hear((second, 1.6), 1))] == texts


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
