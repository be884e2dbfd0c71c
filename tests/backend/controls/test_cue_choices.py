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
