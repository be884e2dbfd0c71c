"""How the VLM's answer moves the trees' own."""

from dataclasses import replace

import pytest

from sidecue_models.cue.model import CueModel, vlm_odds
from sidecue_models.events import Answer


def answer(to_wearer, nobody=-20, **traits):
    chances = {"Player0": to_wearer, "group": 1 - to_wearer}
    return Answer("", "", chances, {}, None, chances, traits | {"nobody": nobody})


def assessed(given):
    return CueModel.load().assess({"busy": 0.2, "overlap share": 0}, "ended", given)


def test_a_turn_is_for_the_wearer_only_if_it_is_for_somebody_present():
    assert vlm_odds(answer(0.8, nobody=0), 0) == pytest.approx(vlm_odds(answer(0.4), 0))
    chances = [assessed(a).for_wearer for a in (answer(0.9, nobody=3), answer(0.5), answer(0.9))]
    assert chances[0] < chances[1] < chances[2]


def test_in_a_meeting_the_vlm_does_not_say_whom_it_is_for():
    assert vlm_odds(answer(0.9), 0) > vlm_odds(answer(0.9), 0.5) > vlm_odds(answer(0.9), 1) == 0


def test_an_adapter_that_has_learnt_no_trait_leaves_the_cue_to_the_trees():
    assert assessed(replace(answer(0.01), traits={})) == assessed(None)


def test_the_vlm_has_a_say_in_whether_it_waits():
    assert assessed(answer(0.5, waits=3)).waits > assessed(answer(0.5, waits=-3)).waits


def test_the_meetings_trees_have_no_say_in_a_turn_with_the_wearers_name():
    meeting = {"opener share so far": 0.6, "unfinished share so far": 0.3, "voices": 3, "people": 3}
    nameless, named = CueModel.load().for_wearer.share([meeting, meeting | {"names in remark": 1}])
    assert (nameless > 0.5, named) == (True, 0)
