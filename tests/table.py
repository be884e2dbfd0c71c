"""A session at a table of fake voices, from the wire's messages to the wire's answers."""

from fakes import fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import (
    Enrol,
    Hello,
)
from sidecue_bridge.recording import AUDIO

SENTENCE = "This is my own voice and I read it."
READER = 2


class Table:
    def __init__(self, stages=None, **hello):
        hello = Hello(token="", audio=AUDIO, **{"subscribe": ["turn"]} | hello)
        self.session, self.time = Session(stages or fake_stages(), hello), 0.0

    def give(self, given):
        told = self.session.tell(self.session.follow(given), None)
        return [message for message in told if self.session.is_due(message)]

    def hear(self, *parts):
        audio = Audio(self.time, talk(*parts))
        self.time = audio.end
        return self.give(audio)

    def enrol(self, *parts, seconds=5):
        asked = self.give(Enrol(start=self.time, end=self.time + seconds, sentence=SENTENCE))
        return asked + self.hear(*parts)

    def speaker_of(self, voice):
        return of("turn", self.hear(0.5, (voice, 2), 1))[-1].speaker


def of(kind, messages):
    return [message for message in messages if message.type == kind]


def code(messages):
    [outcome] = of("outcome", messages)
    assert outcome.ok == (outcome.code in ("done", "known"))
    return outcome.code
