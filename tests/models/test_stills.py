import pytest

from sidecue_models.people.stills import Stills
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.trace import NO_PICTURE


def seen(step, is_covered=False):
    """Track 1 parts its lips at 10 s. Track 2 always has its teeth showing."""
    stills = Stills()
    for time in (step * i for i in range(round(20 / step))):
        gaps = {1: 0.03 * (time == 10), 2: 0.04}
        faces = {n: Face((0, 0, 1, 1), 0, 0, gaps[n], {}, is_covered=is_covered) for n in gaps}
        stills.add(Sighting(time, faces, {}, NO_PICTURE))
    return stills


def test_lips_count_as_parted_against_their_own_usual_gap():
    odds = seen(step=5).odds([(9, 12)])
    assert odds[1] > 0 > odds[2]


def test_lips_that_often_seem_parted_count_for_less():
    stills = Stills()
    for i, fidget in enumerate([0, 0, 0, 0.02, 0.02, 0.02, 0.02, 0.02]):
        gaps = {1: 0.02 * (i == 7), 2: fidget}
        faces = {n: Face((0, 0, 1, 1), 0, 0, gaps[n], {}) for n in gaps}
        stills.add(Sighting(5 * i, faces, {}, NO_PICTURE))
    odds = stills.odds([(34, 36)])
    assert odds[1] > 0 > odds[2]


@pytest.mark.parametrize(
    ("way", "span"),
    [
        ({"step": 5}, (11, 14)),
        ({"step": 5, "is_covered": True}, (9, 12)),
        ({"step": 10}, (9, 12)),
        ({"step": 0.25}, (-1, 12)),
    ],
    ids=["no still", "masks", "too few stills", "a video"],
)
def test_there_is_no_evidence_from(way, span):
    assert seen(**way).odds([span]) == {}
