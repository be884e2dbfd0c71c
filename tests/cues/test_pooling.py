"""How the dialogue model's and the VLM's answers move the trees' own."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.special import expit, logit

from sidecue_accessibility import thresholds
from sidecue_models.cue.dialogue import Gist
from sidecue_models.cue.model import vlm_odds
from sidecue_models.cue.passage import Passage
from sidecue_models.cue.pooling import Odds
from sidecue_models.events import Answer

KITCHEN = {"busy": 0.2, "overlap share": 0, "names in remark": 1, "names": 1, "calls": 2}
MEETING = {"opener share so far": 0.6, "unfinished share so far": 0.3, "voices": 3, "people": 3}
MEETING |= {"discussion so far": 1, "discussion lately": 1, "discussion evidence": 3}


def answer(to_wearer, nobody=-20, **traits):
    chances = {"Player0": to_wearer, "group": 1 - to_wearer}
    return Answer("", "", chances, {}, None, chances, traits | {"nobody": nobody})


@pytest.fixture
def assessed(stages):
    def assess(given, for_wearer=0, waits=0):
        model = replace(stages.cue, dialogue=lambda _: Gist(for_wearer, waits))
        return model.assess(KITCHEN, "ended", given, Passage(""))

    return assess


def test_a_turn_is_for_the_wearer_only_if_it_is_for_somebody_present(assessed):
    assert vlm_odds(answer(0.8, nobody=0)) == pytest.approx(vlm_odds(answer(0.4)))
    chances = [assessed(a).for_wearer for a in (answer(0.9, nobody=3), answer(0.5), answer(0.9))]
    assert chances[0] < chances[1] < chances[2]


def test_in_a_meeting_the_vlm_does_not_say_whom_it_is_for(stages):
    pool = stages.cue.pooling.for_wearer
    moved = [pool(Odds(0, 0, 3), share) - pool(Odds(0, 0, -3), share) for share in (0, 0.5, 1)]
    assert moved[0] > moved[1] > moved[2] == 0


def test_an_adapter_that_has_learnt_no_trait_has_no_say(assessed):
    assert assessed(replace(answer(0.01), traits={})) == assessed(None)


def test_the_vlm_has_a_say_in_whether_it_waits(assessed):
    assert assessed(answer(0.5, waits=3)).waits > assessed(answer(0.5, waits=-3)).waits


@pytest.mark.parametrize("given", [None, answer(0.5, waits=0)])
def test_the_dialogue_model_has_a_say_in_both(assessed, given):
    high, low = assessed(given, 2, 2), assessed(given, -2, -2)
    assert high.for_wearer > low.for_wearer
    assert high.waits > low.waits


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_words_are_left_unread_only_if_they_could_give_no_cue(stages, share):
    """Not even if both models were 99 in 100 sure, and the wearer wanted the most cues."""
    lowest, unread = thresholds.at_sensitivity(thresholds.WAITING, 5), []
    for odds in np.arange(-8, 2, 0.1):
        trees = Mock(share=Mock(return_value=[share]), mixed=Mock(return_value=[odds]))
        model = replace(stages.cue, for_wearer=trees, dialogue=Mock(return_value=Gist(0, 0)))
        chance = model.assess(KITCHEN, "ended", answer(0.99), Passage("")).for_wearer
        if not model.dialogue.called:
            at_best = model.pooling.for_wearer(Odds(odds, logit(0.99), logit(0.99)), share)
            unread += [chance, expit(at_best)]
    assert 0 < max(unread) < lowest


def test_the_meetings_trees_have_no_say_in_a_turn_with_the_wearers_name(stages):
    nameless, named = stages.cue.for_wearer.share([MEETING, MEETING | {"names in remark": 1}])
    assert (nameless > 0.5, named) == (True, 0)
