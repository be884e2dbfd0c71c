"""The first release's rules for who is speaking, by the names that it gave them."""

import random

import numpy as np
import pytest
from PIL import Image
from sidecue_models.hearing.floor import Stretch
from sidecue_models.people.roster import Merged, Roster

from sidecue_models.hearing.listener import Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.people.lips import Glimpse
from sidecue_models.seeing.sighting import Face, Sighting

PICTURE = Image.new("RGB", (32, 18))


def face(x, yaw=0.0, pitch=0.0, mouth=0.0):
    return Face((x - 0.05, 0.3, x + 0.05, 0.5), yaw, pitch, mouth, {})


class Table:
    """People are numbers: person n has voice n and, while in view, track n."""

    def __init__(self, *in_view):
        self.roster, self.time, self.known, self.merges = Roster(0.91), 0.0, {}, []
        self.show(*in_view)

    def show(self, *in_view):
        self.in_view = in_view
        self.known |= {track: track / 20 for track in in_view}
        faces = {track: face(track / 20) for track in in_view}
        self.roster.see(Sighting(self.time, faces, self.known, PICTURE))

    def say(self, person, seconds=2.5, decibels=-20, facing_camera=0.0, moving=None, dryness=13):
        stretch = Stretch(self.time, self.time + seconds, person, True, 0.0)
        self.time += seconds + 4
        voice = Voice(np.eye(20)[person], seconds, decibels, dryness)
        lips = {track: 4 if track == (moving or person) else -4 for track in self.in_view}
        self.last = self.roster.attribute(
            Speech(stretch, voice, None), Glimpse(lips, facing_camera)
        )
        self.merges += self.last.merges
        return self.last.speaker


def test_voices_keep_their_labels_without_a_camera_and_none_is_the_wearer():
    table = Table()
    assert [table.say(p, decibels=-5 * p) for p in (1, 2, 1, 3, 2, 1)] == [1, 2, 1, 3, 2, 1]


def test_a_voice_is_joined_to_its_face_and_known_out_of_view():
    table = Table(1, 2, 3)
    assert table.say(3) == 3
    table.show(1)
    assert (table.say(3), table.merges) == (3, [])


def test_a_voice_heard_before_its_face_is_seen_merges_with_it():
    table = Table()
    assert table.say(5) == 1
    table.show(5)
    assert (table.say(5), table.merges) == (2, [Merged(1, 2)])


def test_the_voice_that_no_face_speaks_and_people_turn_to_is_the_wearer():
    table = Table(1, 2)
    table.say(1)
    assert (table.say(9, facing_camera=0.8), table.merges) == (0, [])
    assert table.last.may_be_wearer


def test_a_loud_companion_out_of_view_is_not_the_wearer():
    table = Table(1, 2)
    table.say(1)
    assert {table.say(9, decibels=-8, facing_camera=0.1) for _ in range(8)} == {3}
    assert not table.last.may_be_wearer


def test_the_nearest_voice_is_the_wearer_while_everyone_watches_a_screen():
    table = Table(1, 2)
    table.say(1)
    speakers = [table.say(9, facing_camera=0.12, dryness=18) for _ in range(3)]
    assert speakers[-1] == 0


def test_a_companion_out_of_view_who_speaks_first_does_not_stay_the_wearer():
    table = Table(1, 2)
    assert table.say(9, facing_camera=0.4) == 0
    table.say(1)
    speakers = [table.say(9, facing_camera=0.05) for _ in range(4)]
    assert speakers[-1] == 3


@pytest.mark.parametrize(("pause", "speaker"), [(0, 1), (4, 2)])
def test_speech_that_goes_on_keeps_its_speaker_though_the_voice_drifts(pause, speaker):
    roster, unseen = Roster(0.91), Glimpse({}, 0)
    for start, embedding in ((0, [1, 0]), (3 + pause, [0.66, 0.75])):
        voice = Voice(np.array(embedding), 3, -20)
        who = roster.attribute(Speech(Stretch(start, start + 3, 0, True, 0), voice, None), unseen)
    assert who.speaker == speaker


def test_a_wrong_join_is_undone():
    table = Table(1, 2)
    assert table.say(2, moving=1) == 1
    table.say(2), table.say(2)
    table.show()
    assert table.say(2) == 2


def test_a_person_who_returns_with_a_new_track_gets_their_label_back():
    table = Table(1, 2)
    table.say(1)
    table.show(2, 7)
    speakers = [table.say(1, moving=7) for _ in range(2)]
    assert (speakers[-1], table.merges) == (1, [Merged(3, 1)])


def test_enrolment_may_follow_the_speech():
    table = Table()
    assert table.say(4) == 1
    assert table.roster.enrol(0, 3) == [Merged(1, 0)]
    assert table.say(4) == 0


def test_a_word_in_a_new_voice_is_from_someone():
    table = Table()
    table.say(1)
    assert table.say(2, seconds=0.4) is None


def test_a_crowd_never_needs_more_than_ten_labels():
    table = Table(*range(1, 13))
    assert table.roster.seats.present == list(range(10))
    table.show()
    assert {table.say(person) for person in range(19)} <= {*range(1, 10), None}


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_a_speaker_is_somebody_present_and_the_wearer_stays(seed):
    rng, table = random.Random(seed), Table()
    for _ in range(150):
        if rng.random() < 0.3:
            table.show(*rng.sample(range(1, 15), rng.randrange(4)))
        if rng.random() < 0.02:
            table.merges += table.roster.enrol(table.time - 9, table.time + 1)
        person, lips = rng.randrange(1, 15), rng.choice([None, None, *table.in_view])
        speaker = table.say(person, rng.uniform(0.3, 5), rng.uniform(-30, -15), rng.random(), lips)
        assert speaker in [None, *table.roster.seats.present]
    assert table.merges
    assert all(0 != merge.source != merge.into for merge in table.merges)
