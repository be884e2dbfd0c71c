"""The shipped speaker model, on people whose voices and lips are plain to tell apart."""

import random

import numpy as np
import pytest
from seating import Table

from sidecue_models.events import Merged
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.people.directory import MOST_PEOPLE
from sidecue_models.people.lips import Glimpse
from sidecue_models.people.voice_space import VoicePrint
from sidecue_models.referent.digits import Digits

NEAR = {"decibels": -14, "dryness": 19, "facing_camera": 0.7}


def test_voices_keep_their_labels_without_a_camera_and_none_is_the_wearer():
    table = Table()
    assert [table.say(p, decibels=-5 * p) for p in (1, 2, 1, 3, 2, 1)] == [1, 2, 1, 3, 2, 1]


@pytest.mark.parametrize(("second_voice", "labels"), [(2, [1, 2]), (1, [1, 1])])
def test_a_label_is_split_only_if_it_holds_two_voices(second_voice, labels):
    table, elsewhere = Table(), Table()
    for _ in range(3):
        table.say(1)
    for _ in range(2):
        elsewhere.say(second_voice)
        table.directory.find(1).learn([elsewhere.last.evidence])
    assert table.say(1) == 1
    assert len(table.directory.present) == 1 + len({*labels})
    assert [table.say(1), table.say(second_voice)] == labels


def test_speech_under_somebody_is_not_theirs_though_it_sounds_like_them():
    table = Table()
    assert [table.say(p) for p in (1, 2, 1)] == [1, 2, 1]
    start, end = table.span
    assert table.say(1, start=start + 1, end=end - 0.5, lane=2, overlapped=1.0) != 1


def test_speech_under_an_earlier_clause_of_somebodys_is_not_theirs():
    table = Table()
    assert [table.say(p) for p in (1, 2, 1)] == [1, 2, 1]
    start, end = table.span
    assert table.say(1, start=end, end=end + 2.5) == 1
    assert table.say(1, start=start + 1, end=end - 0.5, lane=2, overlapped=1.0) != 1


def test_speech_under_somebody_who_is_still_talking_is_not_theirs():
    table = Table()
    assert [table.say(p) for p in (1, 2, 1)] == [1, 2, 1]
    start, voice = table.time, Voice(np.eye(50, dtype=np.float32)[1], 3, -20, 13)
    going = Speech(Stretch(start, start + 3, 1, False, 0.3), voice, None)
    assert table.identifier.follow(going, Glimpse({}, 0)).speaker == 1
    assert table.say(1, start=start + 1, end=start + 2, lane=2, overlapped=1.0) != 1
    assert table.say(1, start=start, end=start + 4) == 1


def test_a_voice_is_joined_to_its_face_and_known_out_of_view():
    table = Table(1, 2, 3)
    assert table.say(3) == 3
    table.show(1)
    assert (table.say(3), table.merges) == (3, [])


@pytest.mark.parametrize("shows_lips", [True, False])
def test_stills_join_a_voice_to_a_face_only_if_they_show_its_lips_parted(shows_lips):
    table, speakers = Table(1, 2, 3), []
    for person in (3, 1) * 4:
        table.show(1, 2, 3)
        table.in_view = ()  # no lips are seen to move
        speakers.append(table.say(person))
        table.show(1, 2, 3, parted=shows_lips and person, time=table.span[0] + 1)  # it comes late
    assert speakers[0] is None
    assert [n for n in speakers[-2:] if n in (1, 2, 3)] == [3, 1] * shows_lips


def test_a_voice_heard_before_its_face_is_seen_merges_with_it():
    table = Table()
    assert table.say(5) == 1
    table.show(5)
    assert (table.say(5), table.say(5), table.merges) == (2, 2, [Merged(1, 2)])


def test_a_person_who_returns_with_a_new_track_gets_their_label_back():
    table = Table(1, 2)
    table.say(1)
    table.show(2, 7)
    speakers = [table.say(1, moving=7) for _ in range(3)]
    assert (speakers[-1], table.merges) == (1, [Merged(3, 1)])


def test_a_near_voice_that_no_face_speaks_is_the_wearer_and_a_far_one_is_not():
    table = Table(1, 2)
    table.say(1)
    assert [table.say(8, decibels=-22) for _ in range(3)][-1] == 3
    assert table.say(9, **NEAR) == 0


def test_a_wrong_join_is_undone():
    table = Table(1, 2)
    assert table.say(2, seconds=1, moving=1) == 1
    for _ in range(3):
        table.say(2)
    table.show()
    assert table.say(2) == 2


def test_a_word_in_a_new_voice_is_from_someone():
    table = Table()
    table.say(1)
    assert [table.say(person, seconds=0.6) for person in (2, 3, 4)] == [None] * 3
    assert table.directory.present == [0, 1]


@pytest.mark.parametrize(
    ("doubt", "learnt"), [({}, 5), ({"seconds": 0.3}, 2.5), ({"overlapped": 0.8}, 2.5)]
)
def test_a_speaker_is_known_after_an_hour_and_doubtful_sound_teaches_nothing(doubt, learnt):
    table = Table()
    assert [table.say(1), table.say(2)] == [1, 2]
    table.time += 3600
    assert table.say(1) == 1
    table.say(2, **doubt)
    assert table.directory.find(2).voice.seconds == learnt


def test_a_poster_is_nobody():
    table = Table(1, 2)
    table.show(1, 2, still=[2])
    assert table.directory.present == [0, 1]


def test_a_stranger_never_takes_the_number_of_somebody_who_is_away():
    table = Table()
    for person in range(1, 45):
        table.time += 60
        table.show(person)
        assert table.say(person) == person
    assert len(table.directory.people) == MOST_PEOPLE
    table.show()
    assert table.say(30) == 30


def test_any_number_of_players_share_the_referent_models_nine_digits():
    digits = Digits()
    assert [digits.of(player) for player in (0, *range(1, 10), 1, 12, 2)] == [*range(10), 1, 2, 3]
    assert digits.by_label({"Player2": 0.5, "group": 0.5}) == {"Player12": 0.5, "group": 0.5}


def test_enrolment_may_come_before_the_speech_or_after_it():
    table = Table()
    table.identifier.enrol(0, 3)
    assert [table.say(4), table.say(5), table.say(4)] == [0, 1, 0]
    table = Table()
    assert table.say(4) == 1
    assert table.identifier.enrol(0, 3) == [Merged(1, 0)]
    assert table.say(4) == 0


def test_a_voice_that_the_wearer_disowns_is_not_taken_for_theirs_again():
    table = Table(1, 2)
    table.say(1)
    assert table.say(9, **NEAR) == 0
    table.identifier.correct(*table.span, is_wearer=False)
    assert [table.say(9, **NEAR) for _ in range(3)] == [3] * 3


def test_a_saved_voice_is_known_in_a_new_session_until_it_is_forgotten():
    first, second = Table(), Table()
    first.identifier.enrol(0, 3)
    first.say(4)
    second.identifier.know_wearer(first.directory.wearer.voice)
    assert [second.say(5), second.say(4)] == [1, 0]
    second.identifier.know_wearer(None)
    assert second.say(4) == 2


@pytest.mark.parametrize(("likeness", "speaker"), [(0.63, 1), (0.8, 0)])
def test_a_first_voice_that_is_only_somewhat_like_the_saved_one_is_a_companions(likeness, speaker):
    table, point = Table(), np.zeros(50, np.float32)
    point[4:6] = likeness, (1 - likeness**2) ** 0.5
    table.identifier.know_wearer(VoicePrint(point, 1))
    assert table.say(4) == speaker


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_a_speaker_is_somebody_present_and_the_wearer_stays(seed):
    rng, table = random.Random(seed), Table()
    table.say(1)
    table.merges += table.identifier.enrol(0, 3)
    for _ in range(120):
        if rng.random() < 0.3:
            table.show(*rng.sample(range(1, 15), rng.randrange(4)), still=[rng.randrange(15)])
        if rng.random() < 0.04:
            span = table.time - 9, table.time + 1
            table.merges += table.identifier.correct(*span, is_wearer=rng.random() < 0.5)
        person, lips = rng.randrange(1, 15), rng.choice([None, None, *table.in_view])
        speaker = table.say(person, rng.uniform(0.3, 5), rng.uniform(-30, -15), rng.random(), lips)
        numbers = [each.player for each in table.directory.people if each.player is not None]
        assert speaker in [None, *table.directory.present]
        assert len(numbers) == len(set(numbers))
    assert all(0 != merge.source != merge.into for merge in table.merges)
