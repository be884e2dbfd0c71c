from dataclasses import dataclass, field

import numpy as np
import pytest
from fakes import Detectors

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_backend.stream.notifier import Notifier
from sidecue_backend.stream.observer import Ended
from sidecue_bridge.recording import AUDIO, Recording


@dataclass
class Noted:
    """What the server's sessions have accepted and told."""

    events: list = field(default_factory=list)

    def of(self, kind):
        return [event for event in list(self.events) if isinstance(event, kind)]


@pytest.fixture
def noted(monkeypatch):
    noted, note, ended = Noted(), Notifier.note, set()

    def keep(self, time, events):
        events = list(events)
        if self not in ended:  # an observer is told nothing after its session's end
            noted.events.extend(events)
        if any(isinstance(event, Ended) for event in events):
            ended.add(self)
        note(self, time, events)

    monkeypatch.setattr(Notifier, "note", keep)
    return noted


@pytest.fixture
def camera():
    """Detectors that keep the pictures which reach them."""

    class Watching(Detectors):
        def faces(self, picture):
            self.seen.append(np.asarray(picture))
            return []

    watching = Watching()
    watching.seen = []
    return watching


@pytest.fixture
def question():
    """PCM of the demo's "Sam, are you free on Saturday morning?", and a second of silence."""
    sound = b"".join(item.pcm for item in Recording(SCENE).sound())
    start, end = (2 * int(AUDIO.rate * seconds) for seconds in (10.8, 14.1))
    return sound[start:end] + bytes(2 * AUDIO.rate)
