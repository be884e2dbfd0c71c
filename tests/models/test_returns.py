"""A face that comes back after an absence is checked against its voice."""

import pytest
from seating import Table

STRANGER = 7


@pytest.fixture
def table():
    """The first of two companions has spoken, left the view, and come back, or so it looks."""
    table = Table(1, 2)
    assert [table.say(p) for p in (1, 2, 1, 2)] == [1, 2, 1, 2]
    table.show(2)
    table.show(1, 2)
    return table


def test_a_stranger_who_looks_like_a_friend_gets_a_label_of_their_own(table):
    assert [table.say(STRANGER, moving=1) for _ in range(3)] == [3, 3, 3]
    assert table.directory.by_track == {1: 3, 2: 2}
    assert (table.say(1, moving=99), table.merges) == (1, [])


def test_too_little_of_a_strangers_voice_is_someones_and_not_the_friends(table):
    assert table.say(STRANGER, seconds=0.9, moving=1) is None
    assert table.directory.by_track == {1: 1, 2: 2}


def test_a_friend_who_comes_back_keeps_their_label_and_is_doubted_no_more(table):
    assert table.say(1) == 1
    table.say(STRANGER, moving=1)
    assert table.directory.by_track == {1: 1, 2: 2}


def test_lips_that_move_while_a_known_voice_speaks_do_not_make_a_stranger(table):
    table.say(2, moving=1)
    assert table.directory.by_track == {1: 1, 2: 2}
