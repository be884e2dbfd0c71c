from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import Assessed, Heard
from sidecue_accessibility.policy import CuePolicy
from sidecue_accessibility.settings import KINDS, PERSONAL_KINDS, WearerSettings

ASKED = Heard("Player2", "What do you think?", start=9.0, end=10.0, to_wearer=0.99)
TOLD = replace(ASKED, text="I saved the last piece.")
CALLED = replace(ASKED, text="Sam.", names_wearer=True)
NAMED = replace(ASKED, text="Sam made the cake.", names_wearer=True, to_wearer=0.01)
SHE = replace(ASKED, text="She made the cake herself.", to_wearer=0.01, about_wearer=0.99)
TO_ALL = replace(ASKED, to_wearer=0.01, to_group=0.99)
REPLY = replace(TOLD, speaker="Player0", to_wearer=0)
LONG = 2 * thresholds.SAME_SPEAKER_SECONDS


def policy_with(*kinds, **settings):
    cues = {kind: ["text"] if kind in (kinds or KINDS) else [] for kind in KINDS}
    return CuePolicy(WearerSettings(cues=cues, **settings))


def kind_of(heard, policy=None, **changes):
    heard = replace(heard, **changes)
    decision = (policy or policy_with()).consider(heard, heard.end + 0.5)
    return decision and decision.kind


def at(end, heard=ASKED, **changes):
    return replace(heard, start=end - 1, end=end, **changes)


def cued(*turns):
    policy = CuePolicy()
    return [turn.end for turn in turns if policy.consider(turn, turn.end)]


def exchange_until(time):
    """A question at 0, and then the wearer and Player2 in turn, a second each."""
    return [at(0), *(at(end, REPLY if end % 2 else TOLD) for end in range(1, int(time)))]


@pytest.mark.parametrize(
    ("heard", "kind"),
    [
        (TOLD, "addressed"),
        (ASKED, "question"),
        (CALLED, "name"),
        (NAMED, "mentioned"),
        (SHE, "mentioned"),
        (TO_ALL, "group"),
    ],
)
def test_each_kind_has_its_cause_and_its_switch(heard, kind):
    assert kind_of(heard) == kind
    assert kind_of(heard, policy_with(kind)) == kind
    assert kind_of(heard, policy_with(*set(KINDS) - {kind})) != kind
    assert bool(kind_of(heard, CuePolicy())) == (kind in PERSONAL_KINDS)


def test_a_kind_that_is_off_gives_way_to_another_that_is_true():
    assert kind_of(ASKED, policy_with("addressed")) == "addressed"
    assert kind_of(ASKED, policy_with("name"), names_wearer=True) == "name"
    assert kind_of(ASKED, policy_with("name", "mentioned", "group")) is None
    assert kind_of(CALLED, policy_with("mentioned")) is None


def test_talk_about_the_wearer_is_not_talk_to_them():
    assert kind_of(ASKED, text="Has she tried it?", to_wearer=0.9, about_wearer=0.99) == "mentioned"
    assert kind_of(ASKED, text="Did you see her?", about_wearer=0.1) == "question"
    assert kind_of(SHE, CuePolicy(), to_wearer=1.0, about_wearer=1.0) is None


def test_a_cue_gives_what_could_be_observed():
    heard = replace(ASKED, names_wearer=True, faced_wearer=True)
    decision = CuePolicy().consider(heard, 10)
    assert decision.reasons == ["said your name", "faced you", "asked a question", "said you"]
    assert (decision.confidence, decision.expires_at) == (0.99, 13)
    assert CuePolicy().consider(replace(TOLD, text="The young one is here."), 10).reasons == []


@pytest.mark.parametrize(
    ("heard", "threshold"),
    [(ASKED, thresholds.QUESTION), (CALLED, thresholds.NAME), (TOLD, thresholds.STATEMENT)],
)
def test_a_doubtful_turn_does_not_cue(heard, threshold):
    assert kind_of(heard, CuePolicy(), to_wearer=threshold + 0.001)
    assert not kind_of(heard, CuePolicy(), to_wearer=threshold - 0.001)
    assert not kind_of(heard, to_wearer=float("nan"))


def test_each_step_of_sensitivity_gives_more_cues():
    turns = [replace(ASKED, to_wearer=n / 100) for n in range(100)]
    counts = [
        sum(bool(kind_of(turn, policy_with(sensitivity=step))) for turn in turns)
        for step in range(1, 6)
    ]
    assert all(0 < fewer < more < 100 for fewer, more in pairwise(counts))


def test_the_wearers_own_speech_never_cues_and_a_doubtful_voice_only_with_their_name():
    assert kind_of(CALLED, speaker="Player0") is None
    assert kind_of(ASKED, may_be_wearer=True) is None
    assert kind_of(CALLED, may_be_wearer=True) == "name"


@pytest.mark.parametrize("text", ["Mm-hmm.", "Yeah, okay, right, sure.", "And the", "Hmm?"])
def test_a_backchannel_does_not_cue(text):
    assert kind_of(ASKED, text=text) is None


def test_one_word_is_enough_as_a_question_or_a_name():
    assert kind_of(ASKED, text="Why?")
    assert kind_of(CALLED, text="Sam?", speaker=None)


def test_a_late_cue_is_dropped_and_starts_no_cooldown():
    policy = CuePolicy()
    assert policy.consider(ASKED, now=13.1) is None
    assert policy.consider(at(13), now=13.2)


def test_the_cooldown_is_long_for_one_speaker_and_short_for_the_next():
    short, long = thresholds.ANY_SPEAKER_SECONDS, thresholds.SAME_SPEAKER_SECONDS
    others = at(short - 0.1, speaker="Player1"), at(short, speaker="Player1")
    assert cued(at(0), *others, at(long, TOLD), at(long + 2, TOLD)) == [0, short, long + 2]


@pytest.mark.parametrize("again", [ASKED, CALLED, replace(ASKED, text="Did you hear me?")])
def test_a_question_that_is_left_unanswered_is_cued_again(again):
    assert cued(at(0), at(4, again), at(8, again)) == [0, 4, 8]


def test_a_question_that_is_asked_again_is_cued_however_doubtful_it_is():
    again = at(4, text="Sorry, what do you think?", to_wearer=0.05)
    assert cued(at(0), again) == [0, 4]
    assert cued(at(0), replace(again, text="Is the kettle on?")) == [0]
    assert cued(at(0), at(2, REPLY), replace(again, start=14, end=15)) == [0]


@pytest.mark.parametrize(
    ("text", "is_repeat"),
    [
        ("What do you think, Emily?", False),
        ("So-yeon, what do you think?", False),
        ("Hello, what do you think?", True),
        ("What do you think, then?", True),
        ("What do you think, Sam?", True),
    ],
)
def test_the_same_question_put_to_somebody_else_is_not_asked_again(text, is_repeat):
    again = at(4, text=text, to_wearer=0.05, names_wearer="Sam" in text)
    assert cued(at(0), again) == [0, 4][: 1 + is_repeat]


def test_a_remark_gets_one_cue_however_often_it_is_weighed():
    early, whole = replace(ASKED, start=0, end=2), replace(ASKED, start=0, end=6, speaker="Player3")
    assert cued(early, whole, whole) == [2]
    assert cued(at(0, TOLD), at(1.5), at(3), at(4.5)) == [0]


def test_a_cue_that_was_never_delivered_holds_back_no_other():
    policy = CuePolicy()
    assert policy.consider(at(0, TOLD), 0)
    assert not policy.consider(at(3, TOLD), 3)
    policy.withdraw("addressed", at(0).start)
    assert policy.consider(at(5, TOLD), 5)


def assessed(chance, waits, **changes):
    heard = replace(ASKED, text="Pass the salt over.", to_wearer=0, may_be_wearer=True)
    return Assessed(**vars(heard), chance=chance, waits=waits, **changes)


def test_the_cue_models_answer_takes_the_place_of_the_rules_on_words():
    likely = (thresholds.WAITING + thresholds.TELLING) / 2
    assert kind_of(assessed(likely, waits=0.99)) == "question"
    assert kind_of(assessed(likely, waits=0.01), CuePolicy()) is None
    assert kind_of(assessed(0.99, waits=0.01)) == "addressed"


@pytest.mark.parametrize(
    ("chance", "waits", "kind"),
    [(0.65, 0.99, None), (0.75, 0.99, "question"), (0.82, 0.01, None), (0.9, 0.01, "addressed")],
)
def test_speech_under_way_must_be_surer_and_less_so_if_it_asks(chance, waits, kind):
    assert kind_of(assessed(chance, waits, is_under_way=True), CuePolicy()) == kind


def test_someone_may_be_the_player_who_was_just_cued():
    wait = thresholds.UNSURE_SPEAKER_SECONDS
    told = replace(TOLD, speaker=None)
    assert cued(at(0), at(wait - 1, told), at(wait + 1, told)) == [0, wait + 1]


def test_turns_that_are_reported_together_give_one_cue():
    policy = CuePolicy()
    assert policy.consider(at(10), now=12.6)
    assert not policy.consider(at(12.5, speaker="Player1"), now=12.6)


def test_an_exchange_that_the_wearer_is_in_gets_no_repeat():
    assert cued(*exchange_until(6), at(6)) == [0]
    assert cued(*exchange_until(LONG), at(LONG, TOLD)) == [0]


def test_late_in_a_long_exchange_a_question_is_cued_and_a_statement_is_not():
    late = LONG
    assert cued(*exchange_until(late), at(late)) == [0, late]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Okay, so do you have a plan", "question"),
        ("what would you like to drink", "question"),
        ("Is it a touch screen,", "question"),
        ("And how many should we order", "question"),
        ("Do it again a bit later.", "addressed"),
        ("Which is why it broke.", "addressed"),
        ("What you need is a plan.", "addressed"),
        ("I can see why you would.", "addressed"),
    ],
)
def test_a_question_needs_no_question_mark(text, kind):
    assert kind_of(ASKED, text=text) == kind


def test_a_wearer_who_has_not_replied_is_cued_again():
    assert len(cued(*(at(end) for end in range(int(LONG))))) == 2


def test_a_lull_a_third_person_or_a_name_ends_the_quiet_of_an_exchange():
    after_lull = LONG + thresholds.EXCHANGE_SECONDS + 1
    third = at(LONG, TO_ALL, speaker="Player1")
    assert cued(*exchange_until(LONG), at(after_lull)) == [0, after_lull]
    assert cued(*exchange_until(LONG), third, at(LONG + 1)) == [0, LONG + 1]
    assert cued(*exchange_until(LONG), at(LONG, CALLED)) == [0, LONG]


def test_the_cooldown_follows_a_merge():
    policy, soon = CuePolicy(), thresholds.SAME_SPEAKER_SECONDS - 0.1
    assert policy.consider(at(0, speaker="Player4"), now=0)
    policy.merge("Player4", "Player2")
    assert policy.consider(at(soon, TOLD), now=soon) is None


def test_a_lesser_cue_never_hides_or_holds_back_a_personal_one():
    policy = policy_with(cue_seconds=10)
    assert kind_of(at(0, TO_ALL), policy) == "group"
    assert kind_of(at(1), policy) == "question"
    assert kind_of(at(6, SHE), policy) is None
    policy.dismiss()
    assert kind_of(at(7, SHE), policy) == "mentioned"


def test_next_follows_the_forecast_unless_the_wearer_knows_already():
    assert policy_with().consider_next(0.99, TO_ALL, 10).kind == "next"
    assert policy_with().consider_next(0.1, TO_ALL, 10) is None
    assert policy_with().consider_next(0.99, REPLY, 10) is None
    assert CuePolicy().consider_next(0.99, TO_ALL, 10) is None
    policy = policy_with()
    assert policy.consider(ASKED, 10)
    assert policy.consider_next(0.99, at(14, TOLD), 14) is None


@given(
    st.lists(
        st.tuples(
            st.sampled_from([ASKED, TOLD, CALLED, NAMED, SHE, TO_ALL]),
            st.sampled_from(["Player0", "Player1", "Player2", None]),
            st.floats(0, 6),
            st.floats(0, 4),
        ),
        min_size=10,
    ),
    st.sets(st.sampled_from(KINDS), min_size=1),
)
def test_no_conversation_gives_a_late_unwanted_or_flickering_cue(turns, kinds):
    policy, end, now, shown = policy_with(*kinds), 0.0, 0.0, []
    for heard, speaker, gap, delay in turns:
        end += gap
        now, turn = max(now, end + delay), at(end, heard, speaker=speaker)
        decisions = policy.consider(turn, now), policy.consider_next(1, turn, now)
        for decision in filter(None, decisions):
            assert decision.kind in kinds
            assert speaker != "Player0"
            assert now <= end + 3
            shown.append((now, decision.kind))
    personal = [time for time, kind in shown if kind in PERSONAL_KINDS]
    assert all(b - a >= thresholds.ANY_SPEAKER_SECONDS for a, b in pairwise(personal))
    assert all(c - a >= 1 for (a, _), (c, _) in zip(shown, shown[2:], strict=False))
