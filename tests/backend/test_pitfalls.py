"""Faults that similar systems shipped, where no test of one part would show them."""

import json

import fakes
import numpy as np
import pytest
from fakes import QUESTION, REMARK, fake_stages, pcm, talk
from websockets.sync.client import connect

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.link import stream_url
from sidecue_bridge.protocol import Cue, Hello, Kind, Media, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.words import Word
from sidecue_models.referent.model import Referent


def cues(stages, sound):
    session = Session(stages, Hello(token="", audio=AUDIO, wearer=Wearer(names=["Sam"])))
    return [m for m in session.tell(session.feed(Audio(0, sound)), None) if isinstance(m, Cue)]


def test_a_soft_first_sound_from_before_the_onset_reaches_the_recogniser():
    class Sharp(fakes.Recogniser):
        def words(self, samples, timed, names):
            has_hiss = (samples == np.float32(0.01)).sum() == RATE // 10
            return [Word("Sam," if has_hiss else "Am,", 0, 0), *super().words(samples, timed)]

    hiss = np.full(RATE // 10, 0.01, np.float32)  # too soft for the segmenter, as an "s" may be
    sound = np.concatenate([talk(1), hiss, talk((QUESTION, 1.5), 1)])
    [cue] = cues(fake_stages(recogniser=Sharp()), sound)
    assert "said your name" in cue.reasons


@pytest.mark.parametrize("seconds", [0.2, 0.4])
def test_a_name_alone_cues_from_someone_and_a_click_harms_nothing(seconds):
    class Curt:
        def words(self, samples, timed, names):
            return [Word("Sam?", 0, seconds)] if len(samples) > 0.35 * RATE else []

    class Called(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            reading = super().read(lines, branches, cache)
            reading.slots[["Player0" in line.text for line in lines], 0] = 10
            return reading

    stages = fake_stages(recogniser=Curt(), referent=Referent(Called()))
    [cue] = cues(stages, talk(0.5, (REMARK, 0.025), 1, (QUESTION, seconds), 1))
    assert (cue.speaker, cue.text) == (None, "Someone asked you a question")


class Broken:
    match, KEEPS_CACHE = 0.91, False

    def fail(self, *arguments, **options):
        raise RuntimeError

    activity = voice = words = read = ids = fail


@pytest.mark.parametrize("stage", ["segmenter", "voices", "recogniser", "referent"])
def test_a_live_wearer_is_told_of_an_exception_in_any_model_that_hears(start_server, stage):
    broken = Referent(Broken()) if stage == "referent" else Broken()
    url, token = start_server(fake_stages(**{stage: broken}))
    with connect(stream_url(url), proxy=None, open_timeout=60) as socket:
        socket.send(Hello(token=token, audio=AUDIO).model_dump_json())
        socket.send(Media(Kind.AUDIO, 0, pcm(talk(0.2, (QUESTION, 1.5), 0.8))).pack())
        told = (json.loads(socket.recv(60)) for _ in range(240))
        assert next(m for m in told if m["type"] in ("error", "cue"))["code"] == "hearing_failed"


@pytest.mark.parametrize(
    ("heard", "suggested"),
    [
        ("Could you pass the salt, Morgan?", ["Morgan"]),
        ("Cheers, Morgan.", ["Morgan"]),
        # What Whisper wrote for a sentence of German, and for one of Spanish.
        ("Iglauber, Vizault and Morgan, fool lustfarin.", []),
        ("Clang, Clang, tennis tabala, Athens.", []),
    ],
)
def test_no_name_is_suggested_from_speech_in_another_language(heard, suggested):
    class Wrote:
        def words(self, samples, timed, names):
            is_second = fakes.strengths(samples).argmax() == QUESTION
            return [Word(word, 0, 1) for word in (heard if is_second else "Hello.").split()]

    class Sure(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            reading = super().read(lines, branches, cache)
            for branch in reading.branches:
                branch[:, 1] = 10
            return reading

    stages = fake_stages(recogniser=Wrote(), referent=Referent(Sure()))
    session = Session(stages, Hello(token="", audio=AUDIO))
    events = session.feed(Audio(0, talk(0.2, (REMARK, 1.6), 0.8, (QUESTION, 1.6), 1)))
    assert [m.name for m in session.tell(events, None) if m.type == "suggestion"] == suggested
