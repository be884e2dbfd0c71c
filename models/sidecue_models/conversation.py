"""One session's models, joined: sound and sightings in; turns with their referents out."""

from collections.abc import Iterable, Iterator, Sequence

from sidecue_models.events import Event, Seen
from sidecue_models.hearing.listener import Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.tape import Samples
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.stages import Stages
from sidecue_models.trace import Enrolled, Record


class Conversation:
    """The chain is cut once: a `Listener` perceives, and an `Interpreter` decides."""

    def __init__(self, stages: Stages, names: Sequence[str]) -> None:
        known = WearerNames(names)
        identifier = Identifier(stages.speakers or SpeakerModel.load(stages.voices.match))
        self._listener = Listener(stages.segmenter, stages.voices, stages.recogniser, known)
        self._interpreter = Interpreter(
            identifier, known, stages.referent, stages.cue, stages.recorder
        )
        self.is_hurried = False  # no frame is begun, no turn waits for one, and no opening is read
        self.forecasts = True  # each costs a pass of the model, so they can be turned off

    def hear(self, time: float, samples: Samples) -> Iterator[Event]:
        return self.follow(self._listener.listen(time, samples))

    def see(self, sighting: Sighting) -> Seen:
        return next(event for event in self.follow([sighting]) if isinstance(event, Seen))

    def enrol(self, start: float, end: float) -> Iterator[Event]:
        return iter(list(self.follow([Enrolled(start, end)])))

    def set_names(self, names: Sequence[str]) -> None:
        self._interpreter.names = self._listener.names = WearerNames(names)

    def finish(self) -> Iterator[Event]:
        return self.follow(self._listener.finish())

    def follow(self, records: Iterable[Record]) -> Iterator[Event]:
        """What was perceived just now, or what a trace holds."""
        self._listener.is_hurried, self._interpreter.forecasts = self.is_hurried, self.forecasts
        if self._interpreter.asker:
            self._interpreter.asker.is_hurried = self.is_hurried
        for record in records:
            yield from self._interpreter.take(record)
