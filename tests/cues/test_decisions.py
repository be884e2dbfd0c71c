"""The shipped models, on talk that is heard without a fault."""

from dataclasses import replace

import numpy as np
import pytest
from acting import sightings, told

from sidecue_models.cue.model import Mixture
from sidecue_models.datasets.recordings import LabelledTurn
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Activity, Clause, Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.people.identifier import SpeakerModel

SEATS, UNSEEN = ["left", "right"], "5"
OPENING = [
    ("left", "right", "The bus was late again this morning."),
    ("right", "left", "Mine never came, so I walked in."),
    ("left", "right", "That must have taken an hour or more."),
]


@pytest.fixture
def cues(stages):
    """For these lines after some talk between two companions. A number is seconds of silence."""
    plain = replace(stages, speakers=SpeakerModel.load(match=0.6))

    def run(*lines, has_camera=True, opening=OPENING, names=("Sam",)):
        turns, heard, now = [], [], 1.0
        for line in (*opening, 2, *lines, 2):
            if not isinstance(line, tuple):
                quiet = np.arange(now, now := now + line, 0.2).tolist()
                heard += [Activity(at, turns[-1].end if turns else 0) for at in quiet]
                continue
            speaker, to, text = line
            end = now + 0.3 + len(text) / 16
            turns.append(LabelledTurn(start=now, end=end, speaker=speaker, to=to, text=text))
            heard += spoken(turns[-1])
            now = end + 0.4
        seen = sightings(turns, SEATS, heard) if has_camera else ()
        given = [each for each in told(plain, names, heard, seen) if each["type"] == "cue"]
        if opening and not has_camera:  # either voice may be the wearer's, and the other reply
            given = [cue for cue in given if cue["end"] > turns[len(opening)].start]
        return [cue | {"turn": next(t for t in turns if t.end > cue["end"] - 0.1)} for cue in given]

    return run


@pytest.fixture
def last_case(cues, monkeypatch):
    """The features of the last of these lines."""
    seen, share = [], Mixture.share

    def kept(mixture, cases):
        seen.extend(cases)
        return share(mixture, cases)

    def run(lines, has_camera=True):
        cues(lines[-1], opening=lines[:-1], has_camera=has_camera)
        return seen[-1]

    monkeypatch.setattr(Mixture, "share", kept)
    return run


def spoken(turn):
    """As it is read every second and a half, and then whole."""
    lane, words, seconds = SEATS.index(turn.speaker), turn.text.split(), turn.end - turn.start
    for so_far in (*np.arange(1.5, seconds, 1.5).tolist(), seconds):
        stretch = Stretch(turn.start, turn.start + so_far, lane, so_far == seconds, 0.0)
        voice = Voice(np.eye(2, dtype=np.float32)[lane], so_far, -22 - lane, 12)
        level = np.abs(np.sin(np.arange(round(50 * so_far)) / 3.3)).astype(np.float32)
        clauses = (Clause(turn.start, turn.end, turn.text),) if stretch.closed else ()
        text = "" if clauses else " ".join(words[: round(len(words) * so_far / seconds)])
        yield Speech(stretch, voice, None, clauses, stretch.end + 0.2, text, level)


QUESTIONS = [
    "Did you manage to get a seat?",
    "You live near the station, don't you?",
    "how did you get here",
    "More coffee?",
]
REQUEST = "Pass me that folder when you can."


@pytest.mark.parametrize("text", [*QUESTIONS, REQUEST])
def test_words_that_are_said_to_the_wearer_cue(cues, text):
    assert [cue["speaker"] for cue in cues(("right", "wearer", text))] == ["Player2"]


@pytest.mark.parametrize("text", [*QUESTIONS, REQUEST])
def test_the_same_words_do_not_when_said_to_another(cues, text):
    assert cues(("right", "left", text), ("left", "right", "Yes, I suppose so.")) == []


@pytest.mark.parametrize("has_camera", [True, False])
@pytest.mark.parametrize("text", ["Sam?", "Sam.", "Sam, are you hungry?", "Are you hungry Sam?"])
def test_a_call_by_name_cues_even_as_a_sessions_first_words(cues, text, has_camera):
    assert len(cues(("right", "wearer", text), has_camera=has_camera, opening=())) == 1


@pytest.mark.parametrize(("text", "kind"), [("Sam.", "name"), ("Sam, are you in?", "question")])
def test_a_name_alone_is_a_call_and_not_a_question(cues, text, kind):
    [cue] = cues(("right", "wearer", text))
    assert (cue["kind"], "asked a question" in cue["reasons"]) == (kind, kind == "question")


@pytest.mark.parametrize("text", ["Ana, did you get a seat?", "Ana, are you hungry?"])
@pytest.mark.parametrize(
    ("names", "to", "count"), [((), "wearer", 1), ((), "left", 0), (("Sam",), "wearer", 0)]
)
def test_a_name_may_be_the_wearers_unless_they_have_set_another(cues, text, names, to, count):
    assert len(cues(("right", to, text), names=names)) == count


@pytest.mark.parametrize("has_camera", [True, False])
@pytest.mark.parametrize("text", ["Sam came by bike today.", "I lent my pass to Sam last week."])
def test_talk_about_the_wearer_does_not(cues, text, has_camera):
    assert cues(("right", "left", text), has_camera=has_camera) == []


def test_a_long_call_is_cued_once_and_before_it_ends(cues):
    text = "Sam, could you have a look at the timetable and tell us which bus goes to the hospital?"
    [cue] = cues(("right", "wearer", text))
    assert cue["end"] < cue["turn"].end - 1


def test_a_question_that_is_asked_again_is_cued_again(cues):
    question = "right", "wearer", "Do you want the window open?"
    assert len(cues(question, 3, question)) == 2


@pytest.mark.parametrize("text", ["Is the heating on?", "Where did the scissors go?"])
def test_a_lone_companions_unanswered_question_is_cued_when_it_is_asked_again(cues, text):
    question = "right", "wearer", text
    given = cues(question, 3, question, 3, question, has_camera=False, opening=())
    assert len({cue["turn"].start for cue in given}) >= 2


def test_a_call_by_name_cues_in_the_middle_of_unbroken_talk(cues):
    """No training meeting has the wearer's name in it."""
    remarks = [
        "so the case would be plastic and the buttons would be rubber I think",
        "yeah but then we have to look at what that does to the cost and",
        "and the battery um the battery is the other thing that we said we would",
    ]
    busy = [(SEATS[i % 2], SEATS[1 - i % 2], remarks[i % 3]) for i in range(12)]
    given = cues(("right", "wearer", "Sam, what do you think?"), opening=busy)
    assert [cue["turn"].to for cue in given] == [["wearer"]]


@pytest.mark.parametrize("has_camera", [True, False])
def test_a_question_in_a_phone_call_does_not_cue(cues, has_camera):
    call = ["Hello, yes, this is she.", "No, I'm out at the moment.", "Can you try me tomorrow?"]
    lines = [part for text in call for part in (("right", UNSEEN, text), 2)]
    assert cues(*lines, has_camera=has_camera) == []


FREE_TALK = [
    ("left", "right", "Yeah, so the shelf would go by the door and"),
    ("right", "left", "Okay but then the chairs have to"),
    ("left", "right", "Well, um, they could stack I think"),
]


@pytest.mark.parametrize("has_camera", [True, False])
def test_a_call_by_name_cues_however_much_the_talk_is_like_a_meetings(cues, has_camera):
    call = "right", "wearer", "Sam, would that work for you?"
    given = cues(call, opening=FREE_TALK * 6, has_camera=has_camera)
    assert given[-1]["turn"].text == call[2]


# Whole sentences in orderly turns, so that only the words tell this from everyday talk.
DISCUSSION = [
    "I mean the question is whether we would actually use that kind of data.",
    "And I guess that's sort of the issue with the other approach as well.",
    "Because if you have two different sets then it's basically the same problem.",
    "I think we could probably do something like that for the first version.",
]


def test_a_groups_words_show_a_discussion_within_a_few_turns(last_case, stages):
    discussion = [(SEATS[i % 2], SEATS[1 - i % 2], text) for i, text in enumerate(DISCUSSION)]
    everyday, meeting = stages.cue.for_wearer.share([last_case(OPENING), last_case(discussion)])
    assert everyday < 0.1 < 0.5 < meeting


def test_a_lone_companions_words_are_no_sign_of_a_meeting(last_case):
    case = last_case([("right", "wearer", text) for text in DISCUSSION], has_camera=False)
    assert case["discusses"] > 0
    assert "discussion evidence" not in case
