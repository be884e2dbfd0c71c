from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_accessibility.policy import Cue, CuePolicy, CueSettings, Heard

ASKED = Heard("Player2", "What do you think?", end=10.0, chance=0.9)


def consider(**changes):
    return CuePolicy().consider(replace(ASKED, **changes), now=10.5)


def test_a_likely_turn_cues_in_fixed_words():
    assert consider() == Cue("addressed", "Player2 is talking to you", expires_at=13.0)


def test_an_unknown_speaker_is_someone():
    assert consider(speaker=None).text == "Someone is talking to you"


@pytest.mark.parametrize("chance", [0, CueSettings().threshold - 0.01, float("nan")])
def test_a_doubtful_turn_does_not_cue(chance):
    assert consider(chance=chance) is None


def test_what_may_be_the_wearers_own_speech_cues_only_with_their_name_in_it():
    assert consider(may_be_wearer=True) is None
    assert consider(may_be_wearer=True, names_wearer=True)


@pytest.mark.parametrize("text", ["Mm-hmm.", "Yeah, okay, right, sure.", "And the", "Hmm?"])
def test_a_backchannel_does_not_cue(text):
    assert consider(text=text) is None


def test_one_word_is_enough_as_a_question_or_a_name():
    assert consider(text="Why?")
    assert consider(text="Sam.", names_wearer=True)


def test_a_late_cue_is_dropped_and_starts_no_cooldown():
    policy = CuePolicy()
    assert policy.consider(ASKED, now=13.1) is None
    assert policy.consider(replace(ASKED, end=13.0), now=13.2)


def test_the_cooldown_is_long_for_one_speaker_and_short_for_the_next():
    policy = CuePolicy()
    turns = [("Player2", 10), ("Player1", 11), ("Player2", 14), ("Player1", 15), ("Player2", 19)]
    cued = [end for who, end in turns if policy.consider(replace(ASKED, speaker=who, end=end), end)]
    assert cued == [10, 15, 19]


def test_the_cooldown_follows_a_merge():
    policy = CuePolicy()
    assert policy.consider(replace(ASKED, speaker="Player4"), now=10)
    policy.merge("Player4", "Player2")
    assert policy.consider(replace(ASKED, end=15), now=15) is None


@given(st.lists(st.tuples(st.sampled_from(["Player1", "Player2", None]), st.floats(0, 4))))
def test_cues_never_crowd_each_other(turns):
    policy, now, cued = CuePolicy(), 0.0, []
    for speaker, gap in turns:
        now += gap
        if policy.consider(replace(ASKED, speaker=speaker, end=now), now):
            cued.append(now)
    assert bool(cued) == bool(turns)
    assert all(b - a >= CueSettings().any_speaker_seconds for a, b in pairwise(cued))
