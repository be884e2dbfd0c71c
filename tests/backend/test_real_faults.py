"""Recordings that once gave a wrong cue, label or turn, through the real models."""

from heapq import merge

import numpy as np
import pytest
from PIL import ImageDraw

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import End, Enrol, Hello, Wearer
from sidecue_bridge.recording import AUDIO, Picture, Recording
from sidecue_models.evaluation.scenes import after_merges


def told(stages, media, name="Sam", enrol=None):
    """The turns and the cues, each under the label that its speaker has at the end."""
    session = Session(stages, Hello(token="", audio=AUDIO, wearer=Wearer(names=[name])))
    events = session.feed(Enrol(start=enrol[0], end=enrol[1])) if enrol else []
    for piece in media:
        if isinstance(piece, Picture):
            events += session.feed(session.look(piece.time, piece.jpeg()))
        else:
            samples = np.frombuffer(piece.pcm, "<i2").astype(np.float32) / 32768
            events += session.feed(Audio(piece.time, samples))
    sent = session.tell(events + session.feed(End()), None)
    messages = after_merges(message.model_dump() for message in sent)
    return [[m for m in messages if m["type"] == kind] for kind in ("turn", "cue")]


def fault(data, name):
    return Recording(data / "faults" / f"{name}.flac").sound()


@pytest.mark.parametrize(
    ("file", "name", "count"),
    [
        ("so-what", "So-yeon", 0),
        ("ten-minutes-max", "Max", 0),
        ("john", "Joan", 0),
        ("darcy", "D'Arcy", 1),
        ("sasha", "Саша", 1),
    ],
)
def test_a_name_cues_by_its_sound_however_it_is_written(stages, data, file, name, count):
    turns, cues = told(stages, fault(data, file), name)
    assert turns
    assert ["said your name" in cue["reasons"] for cue in cues] == [True] * count, turns


def test_an_advert_asks_the_wearer_nothing(stages, data):
    turns, cues = told(stages, fault(data, "advert"), enrol=(0, 4.2))
    assert any("?" in turn["text"] for turn in turns)
    assert cues == [], turns


def test_speakers_who_return_keep_their_labels(stages, data):
    turns, _ = told(stages, fault(data, "returning-speakers"))
    first, second, third, first_again, second_again = (
        next(turn["speaker"] for turn in turns if turn["start"] < time < turn["end"])
        for time in (4.5, 13, 18, 23, 31)
    )
    assert (first_again, second_again) == (first, second)
    if len({first, second, third} - {None}) == 2:
        pytest.xfail("two of the three share a label; see the limits in docs/hearing.md")
    assert len({first, second, third} - {None}) == 3
    assert {turn["speaker"] for turn in turns} <= {first, second, third, None}


def test_masked_speakers_are_not_taken_for_the_wearer_or_for_newcomers(stages):
    def masked(picture):
        for face in stages.detectors.faces(picture.image):
            left, top, right, bottom = np.multiply(face.box, 2 * picture.image.size)
            patch = left, 0.4 * top + 0.6 * bottom, right, bottom
            ImageDraw.Draw(picture.image).rectangle(patch, "lightblue")
        return picture

    scene = Recording(SCENE)
    media = merge(scene.sound(), map(masked, scene.pictures(5)), key=lambda p: p.complete_at)
    turns, cues = told(stages, (piece for piece in media if piece.time < 22))
    assert len(turns) >= 6
    seats = {"lake": "Player1", "tent": "Player2", "garage": "Player3", "trail": "Player2"}
    for word, player in seats.items():
        [speaker] = [turn["speaker"] for turn in turns if word in turn["text"]]
        assert speaker in (player, None), turns
    assert [cue["speaker"] for cue in cues] in (["Player1"], [None])


def test_a_name_between_two_speakers_is_reported_once(stages):
    turns, _ = told(stages, (s for s in Recording(SCENE).sound() if 7.5 <= s.time < 14.1))
    assert " ".join(turn["text"] for turn in turns).count("Sam") == 1, turns
