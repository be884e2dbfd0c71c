"""One session's models, joined: sound and sightings in; turns with their referents out."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import torch
from PIL import Image

from sidecue_models.events import Event, Forecast, Seen, Turn
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS, Listener, Speech
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.tape import Samples
from sidecue_models.people.facing import CAMERA, looks
from sidecue_models.people.lips import watch
from sidecue_models.people.players import WEARER
from sidecue_models.people.roster import Attribution, Merged, Roster
from sidecue_models.referent.frames import marks_of, prompted_frames
from sidecue_models.referent.judge import Judge
from sidecue_models.referent.prompt import Line
from sidecue_models.seeing.lookback import Lookback
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.stages import Stages

PLACE_HOLDS_SECONDS = 1.5  # after this the wearer may have turned, and no direction is given
# Work that no answer needs yet is done beside the hearing. What needs it waits for it, so the
# results are the same however the threads run, unless the conversation is hurried.
_AHEAD = ThreadPoolExecutor(thread_name_prefix="ahead")


@dataclass(frozen=True)
class _Frames:
    start: float  # of the speech that they were made for
    speaker: int | None
    faces: int
    pictures: list[Image.Image]
    tokens: Future[tuple[torch.Tensor, ...]]


class Conversation:
    def __init__(self, stages: Stages, names: Sequence[str]) -> None:
        self._referent = stages.referent
        self._names = WearerNames(names)
        self._listener = Listener(stages.segmenter, stages.voices, stages.recogniser, self._names)
        self._lookback = Lookback()
        self._roster = Roster(stages.voices.match)
        self._judge = Judge(stages.referent)
        self._catching_up: Future[None] | None = _AHEAD.submit(self._judge.reader.catch_up)
        self._early_frames: _Frames | None = None
        self._has_decided = self._has_paused = False
        self._merges: list[Merged] = []  # that the judge has yet to be told of
        self.is_hurried = False  # no frame is begun, and no turn waits for one
        self.forecasts = True  # each costs a pass of the model, so they can be turned off

    def hear(self, time: float, samples: Samples) -> Iterator[Event]:
        # These come with the next sound, so that the last turn's cue did not wait for them.
        if self._has_decided or self._merges:
            if self._has_paused and self.forecasts and self._referent.style.forecast:
                chances = self._judge.next_speaker(self._roster.seats.present)
                yield Forecast(self._listener.heard_until, chances)
            for merge in self._merges:
                self._ready_judge().rename(merge.source, merge.into)
            self._has_decided, self._has_paused, self._merges = False, False, []
            self._catching_up = _AHEAD.submit(self._judge.reader.catch_up)
        yield from self._follow(self._listener.hear(time, samples))

    def see(self, sighting: Sighting) -> Seen:
        self._lookback.add(sighting)
        self._roster.see(sighting)
        return Seen(sighting.time, marks_of(sighting, self._roster.seats.by_track))

    def enrol(self, start: float, end: float) -> Iterator[Event]:
        return self._merged(self._roster.enrol(start, end))

    def set_names(self, names: Sequence[str]) -> None:
        self._names = self._listener.names = WearerNames(names)

    def finish(self) -> Iterator[Event]:
        return self._follow(self._listener.finish())

    def _follow(self, heard: Iterable[Speech]) -> Iterator[Event]:
        for speech in heard:
            glimpse = watch(self._lookback, speech)
            if speech.clauses:
                who = self._roster.attribute(speech, glimpse)
                yield from self._merged(who.merges)
                yield from self._decide(speech, who)
            else:  # encode the frame while they are still talking
                self._early_frames = self._frames_for(speech, self._roster.guess(speech, glimpse))

    def _merged(self, merges: list[Merged]) -> Iterator[Merged]:
        self._merges += merges
        yield from merges

    def _decide(self, speech: Speech, who: Attribution) -> Iterator[Event]:
        speaker, seats = who.speaker, self._roster.seats
        frames, self._early_frames = self._frames_for(speech, speaker), None
        if frames and self.is_hurried and not frames.tokens.done():
            frames = None
        listeners = [player for player in seats.present if player != speaker]
        for clause in speech.clauses:
            text = self._names.mark(clause.text)
            faced = looks(self._lookback, seats.by_track, clause.start, clause.end)
            tokens = frames.tokens.result() if frames else ()
            line = Line(speaker, text, clause.start, clause.end, faced, tokens)
            meaning = self._ready_judge().understand(line, listeners)
            yield Turn(
                start=clause.start,
                end=clause.end,
                heard_at=self._listener.heard_until,
                speaker=speaker,
                text=clause.text,
                to=meaning.to,
                names_wearer=text != clause.text,
                faced_wearer=CAMERA in line.facing,
                may_be_wearer=who.may_be_wearer,
                place=self._place_of(speaker),
                prompt=meaning.prompt,
                frame=frames.pictures[-1] if frames else None,
                about=meaning.about,
            )
            if meaning.name:
                yield meaning.name
            frames = None  # they serve all the clauses of a stretch
        self._has_decided, self._has_paused = True, speech.stretch.closed

    def _ready_judge(self) -> Judge:
        reading, self._catching_up = self._catching_up, None
        if reading:
            reading.result()
        return self._judge

    def _frames_for(self, speech: Speech, speaker: int | None) -> _Frames | None:
        start, end, early = speech.stretch.start, speech.stretch.end, self._early_frames
        sighting, style = self._lookback.at(end), self._referent.style
        if sighting is None or speaker == WEARER or end - start < UNDER_WAY_SECONDS:
            return None
        if style.layout != "turn" and not speech.clauses:  # the others need the whole turn
            return None
        if speaker not in self._roster.seats.by_track.values():
            speaker = None  # the frame is the same for any speaker who has no face
        if early and early.speaker == speaker and abs(early.start - start) < UNDER_WAY_SECONDS:
            # A fuller view is worth a new frame, unless a cue would have to wait for it.
            is_outdone = not speech.clauses and len(sighting.faces) > early.faces
            if not is_outdone:
                return early
        if self.is_hurried:
            return None
        marked = partial(marks_of, players=self._roster.seats.by_track)
        pictures = prompted_frames(self._lookback, start, end, speaker, marked, style)
        tokens = _AHEAD.submit(lambda: tuple(map(self._referent.backbone.encode, pictures)))
        return _Frames(start, speaker, len(sighting.faces), pictures, tokens)

    def _place_of(self, speaker: int | None) -> float | None:
        now = self._listener.heard_until
        for sighting in reversed(self._lookback.between(now - PLACE_HOLDS_SECONDS, now + 1)):
            for track, place in sighting.places.items() if sighting.faces else ():
                if self._roster.seats.by_track.get(track, -1) == speaker:
                    return place
        return None
