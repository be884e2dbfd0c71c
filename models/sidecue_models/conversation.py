"""One session's models, joined: sound and sightings in; turns with their referents out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sidecue_models.events import Event, Known, Lull, SecondLook, Seen, Turn, UnderWay
from sidecue_models.hearing.audio_buffer import Samples
from sidecue_models.hearing.listener import GAP_SECONDS, Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speech import Activity, Speech
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.stages import Stages
from sidecue_models.trace import Enrolled, Record
from sidecue_models.wearer.controls import Controls
from sidecue_models.wearer.onsets import Onsets
from sidecue_models.wearer.requests import Request
from sidecue_models.wearer.saved_voice import SavedVoices

Taught = Mapping[str, Sequence[str]]
LULL_SECONDS = 0.6  # without speech, before nobody is speaking. Less would flicker between words


class Conversation:
    """The chain is cut once: a `Listener` perceives, and an `Interpreter` decides."""

    def __init__(self, stages: Stages, names: Sequence[str], taught: Taught | None = None) -> None:
        known, self._voices = WearerNames(names, taught), stages.voices
        speakers = stages.speakers or SpeakerModel.load(stages.voices.match)
        self._listener = Listener(stages.segmenter, stages.voices, stages.recogniser, known)
        self._interpreter = Interpreter(
            Identifier(speakers), known, stages.referent, stages.cue, stages.recorder
        )
        saved = SavedVoices(stages.voice_model, stages.voices, speakers.space)
        self._controls = Controls(self._interpreter, speakers.space, saved)
        self._onsets: Onsets | None = None
        self._lull_after: float | None = None  # the end of the speech before the last lull
        self.is_hurried = False  # no frame is begun, no turn waits for one, and no opening is read
        self.forecasts = True  # each costs a pass of the model, so they can be turned off
        self.reports_speaking = False  # `Speaking` and `Lull` are among the events
        self.watches_onsets = False  # `Speaking` comes sooner, for some passes of the voice model

    @property
    def samples_wanted(self) -> int:
        return self._listener.samples_wanted

    def hear(self, time: float, samples: Samples) -> Iterator[Event]:
        if time > self._listener.heard_until + GAP_SECONDS:
            self._controls.miss(self._listener.heard_until, time)
        if self.watches_onsets:
            self._onsets = self._onsets or Onsets(self._voices, time)
            self._onsets.hear(time, samples)
        else:
            self._onsets = None
        return self.follow(self._listener.listen(time, samples))

    def see(self, sighting: Sighting) -> Seen:
        return next(event for event in self.follow([sighting]) if isinstance(event, Seen))

    def enrol(self, start: float, end: float) -> Iterator[Event]:
        return iter(list(self.follow([Enrolled(start, end)])))

    def ask(self, request: Request) -> Iterator[Event]:
        """Its `Outcome` may come with later sound."""
        return iter(list(self._controls.ask(request)))

    def restore_voice(self, voice_print: str) -> Known:
        """Take the print of an earlier `Known`. Raises DataError for one that cannot be used."""
        return self._controls.restore(voice_print)

    def set_names(self, names: Sequence[str], taught: Taught | None = None) -> None:
        self._interpreter.names = self._listener.names = WearerNames(names, taught)

    def pause(self) -> Iterator[Event]:
        """As `finish`, but whoever is speaking may be in the middle of a word."""
        self._controls.miss(self._listener.heard_until, self._listener.heard_until)
        return self.finish()

    def finish(self) -> Iterator[Event]:
        yield from self.follow(self._listener.finish())
        yield from self._controls.finish()
        if self.reports_speaking:
            yield Lull(self._listener.heard_until)

    def follow(self, records: Iterable[Record]) -> Iterator[Event]:
        """What was perceived just now, or what a trace holds."""
        self._listener.is_hurried, self._interpreter.forecasts = self.is_hurried, self.forecasts
        self._interpreter.reports_speaking = self.reports_speaking
        if self._interpreter.asker:
            self._interpreter.asker.is_hurried = self.is_hurried
        for record in records:
            if self.reports_speaking:
                yield from self._speaking(record)
            yield from map(self._hushed, self._interpreter.take(record))
            yield from self._controls.after(record)

    def _hushed(self, event: Event) -> Event:
        if isinstance(event, UnderWay | SecondLook):
            return replace(event, turn=self._controls.hushed(event.turn))
        return self._controls.hushed(event) if isinstance(event, Turn) else event

    def _speaking(self, record: Record) -> Iterator[Event]:
        if isinstance(record, Speech) and self._onsets:
            self._onsets.note(record)
        elif isinstance(record, Activity):
            if self._onsets and not self.is_hurried and (onset := self._onsets.look(record)):
                yield self._interpreter.glance(onset)
            is_quiet = record.heard_at - record.spoken_until >= LULL_SECONDS
            if is_quiet and self._lull_after != record.spoken_until:
                self._lull_after = record.spoken_until
                yield Lull(record.heard_at)
