"""People at a table, whose voices and lips are plain to tell apart."""

from dataclasses import replace

import numpy as np

from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.people.lips import Glimpse
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.trace import NO_PICTURE


class Table:
    """People are numbers: person n has voice n and, while in view, track n."""

    def __init__(self, *in_view):
        self.identifier = Identifier(SpeakerModel.load(match=0.6))
        self.directory, self.time, self.known, self.merges = self.identifier.directory, 0.0, {}, []
        self.show(*in_view)

    def show(self, *in_view, still=(), parted=None, time=None):
        self.in_view = in_view
        self.known |= {track: track / 50 for track in in_view}
        faces = {
            n: Face((n / 50, 0.3, n / 50 + 0.01, 0.5), 0, 0, 0.03 * (n == parted), {})
            for n in in_view
        }
        seen = Sighting(time or self.time, faces, self.known, NO_PICTURE, frozenset(still))
        self.identifier.see(seen)

    def say(
        self, person, seconds=2.5, decibels=-20, facing_camera=0.1, moving=None, dryness=13, **more
    ):
        stretch = replace(Stretch(self.time, self.time + seconds, person, True, 0.0), **more)
        self.span, self.time = (stretch.start, stretch.end), stretch.end + 6
        voice = Voice(np.eye(50, dtype=np.float32)[person], seconds, decibels, dryness)
        lips = {track: 5 if track == (moving or person) else -5 for track in self.in_view}
        speech = Speech(stretch, voice, None)
        self.last = self.identifier.attribute(speech, Glimpse(lips, facing_camera))
        self.merges += self.last.merges
        return self.last.speaker
