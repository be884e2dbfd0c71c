"""From what was heard and seen to who spoke, and to whom. A trace is played through this too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sidecue_models.cue.context import Context
from sidecue_models.cue.model import CueModel
from sidecue_models.cue.said import Said
from sidecue_models.events import (
    Answer,
    Assessment,
    Event,
    Forecast,
    Merged,
    Moment,
    SecondLook,
    Seen,
    Speaking,
    Turn,
    UnderWay,
)
from sidecue_models.hearing.lexicon import reads_as_english
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speech import Activity, Clause, Speech
from sidecue_models.people.facing import CAMERA, in_words, looks
from sidecue_models.people.identifier import Identified, Identifier
from sidecue_models.people.lips import watch
from sidecue_models.people.players import GROUP, WEARER, label
from sidecue_models.referent.frames import marks_of
from sidecue_models.referent.live import LiveReferent
from sidecue_models.referent.mentions import without_call
from sidecue_models.referent.model import Referent
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer
from sidecue_models.trace import Enrolled, Record, Recorder

PLACE_HOLDS_SECONDS = 1.5  # after this the wearer may have turned, and no direction is given
LOOK_AGAIN_SECONDS = (0.9, 1.7)  # of silence after a turn; most replies begin within the first
ECHO_SECONDS = 0.35  # sound that lasts only so long after a turn is no reply
MAY_BE_WEARER = 0.3


@dataclass(frozen=True)
class _Unanswered:
    turn: Turn
    said: Said
    answer: Answer | None
    looks: Sequence[float]  # those still to take


class Interpreter:
    """Without a `referent`, a turn's `to` is even. Without a `cue` model, they are not assessed."""

    def __init__(
        self,
        identifier: Identifier,
        names: WearerNames,
        referent: Referent | None,
        cue: CueModel | None,
        recorder: Recorder | None = None,
    ) -> None:
        self.identifier, self.names = identifier, names
        self.forecasts = False  # each costs a pass of the referent model
        self.reports_speaking = False
        self._directory, self._lookback = identifier.directory, SightingBuffer()
        self.asker = LiveReferent(referent, self._lookback, self._directory) if referent else None
        self._cue, self._context = cue, Context(cue.wording, self._lookback) if cue else None
        self._record = recorder or (lambda _: None)
        self._unanswered: _Unanswered | None = None
        self._has_paused = False

    def take(self, record: Record) -> Iterator[Event]:
        self._record(record)
        match record:
            case Speech():
                yield from self._hear(record)
            case Activity():
                yield from self._wait(record)
            case Sighting():
                self._lookback.add(record)
                self.identifier.see(record)
                if self.asker:  # the marks are those of its frames
                    yield Seen(record.time, marks_of(record, self._directory.by_track))
            case Enrolled():
                yield from self.merged(self.identifier.enrol(record.start, record.end))
            case Answer() if self.asker:
                self.asker.known[record.asked] = record

    def merged(self, merges: Sequence[Merged]) -> Sequence[Merged]:
        if self.asker:
            self.asker.merge(merges)
        return merges

    def glance(self, speech: Speech) -> Speaking:
        """Whose some speech that has just begun may be. It changes nothing."""
        return self._speaking(speech, self.identifier.guess(speech, watch(self._lookback, speech)))

    def _speaking(self, speech: Speech, who: Identified) -> Speaking:
        start, now, chance = speech.stretch.start, speech.heard_at, float(who.chance)
        place, is_ignored = self._place_of(who.speaker, now), who.person and who.person.is_ignored
        return Speaking(start, now, who.speaker, chance, place, speech.so_far, bool(is_ignored))

    def _hear(self, speech: Speech) -> Iterator[Event]:
        glimpse, stretch, asker = watch(self._lookback, speech), speech.stretch, self.asker
        if not speech.clauses:
            who = self.identifier.follow(speech, glimpse)
            if speech.so_far and self._cue:
                clause = Clause(stretch.start, stretch.end, speech.so_far)
                turn, said = self._turn(speech, clause, who)
                if weighed := self._assess(said, turn, "under way"):
                    to = {label(WEARER): weighed.for_wearer, GROUP: 1 - weighed.for_wearer}
                    yield UnderWay(replace(turn, to=to, assessment=weighed))
            if self.reports_speaking:
                yield self._speaking(speech, who)
            if asker:
                asker.look_ahead(speech, who.speaker)
            return
        who = self.identifier.attribute(speech, glimpse)
        yield from self.merged(who.merges)
        if speech.is_under:
            yield self._turn(speech, speech.clauses[0], who)[0]
            return
        if self.reports_speaking and not stretch.closed:
            yield self._speaking(speech, who)
        frames = asker.frames(speech, who.speaker) if asker else None
        for clause in speech.clauses:
            turn, said = self._turn(speech, clause, who)
            marked = replace(clause, text=said.text)
            answer = asker.ask(marked, who.speaker, frames) if asker else None
            if answer:
                self._record(answer)
                frame = frames.pictures[-1] if frames else None
                turn = replace(
                    turn, to=answer.to, about=answer.about, prompt=answer.prompt, frame=frame
                )
            turn = replace(turn, assessment=self._assess(said, turn, "ended", answer))
            self._unanswered = _Unanswered(turn, said, answer, LOOK_AGAIN_SECONDS)
            yield turn
            if answer and answer.name and reads_as_english(clause.text, answer.name.name):
                yield answer.name
            frames = None  # they serve all the clauses of a stretch
        self._has_paused = stretch.closed
        if asker:
            asker.known.clear()

    def _wait(self, activity: Activity) -> Iterator[Event]:
        if self.asker:
            if self._has_paused and self.forecasts and (chances := self.asker.next_speaker()):
                yield Forecast(activity.heard_at, chances)
            self.asker.catch_up()
        self._has_paused, waiting = False, self._unanswered
        if not (self._cue and waiting and waiting.looks):
            return
        if activity.spoken_until > waiting.turn.end + ECHO_SECONDS:
            self._unanswered = None
        elif (silence := activity.heard_at - waiting.turn.end) >= waiting.looks[0]:
            self._unanswered = replace(waiting, looks=[s for s in waiting.looks if s > silence])
            place = self._place_of(waiting.turn.speaker, activity.heard_at)
            turn = replace(waiting.turn, heard_at=activity.heard_at, place=place)
            assessment = self._assess(waiting.said, turn, "unanswered", waiting.answer)
            yield SecondLook(replace(turn, assessment=assessment))

    def _turn(self, speech: Speech, clause: Clause, who: Identified) -> tuple[Turn, Said]:
        text, speaker = self.names.mark(clause.text), who.speaker
        own = dict.fromkeys(who.person.tracks if who.person else (), 1)
        faced = looks(self._lookback, own, clause.start, clause.end).get(1, ()) if own else ()
        listeners = [*(label(n) for n in self._directory.present if n != speaker), GROUP]
        is_last = speech.stretch.closed and clause.end >= speech.stretch.end
        turn = Turn(
            start=clause.start,
            end=clause.end,
            heard_at=speech.heard_at,
            speaker=speaker,
            text=clause.text,
            to=dict.fromkeys(listeners, 1 / len(listeners)),  # until a model has answered
            names_wearer=text != clause.text,
            faced_wearer=CAMERA in in_words(faced),
            may_be_wearer=speaker == WEARER or who.wearer > MAY_BE_WEARER,
            place=self._place_of(speaker, speech.heard_at),
            prompt="",
            frame=None,
            is_ignored=bool(who.person and who.person.is_ignored),
        )
        rise = speech.rise if is_last else None
        return turn, Said(clause.start, clause.end, text, who, not is_last, rise)

    def _assess(
        self, said: Said, turn: Turn, moment: Moment, answer: Answer | None = None
    ) -> Assessment | None:
        if not (self._cue and self._context):
            return None
        if not self.names.forms:  # the models take any name for another's, but it may be theirs
            said = replace(said, text=without_call(said.text))
        people, knows_wearer = len(self._directory.present) - 1, self._directory.wearer.is_certain
        features = {
            **self._context.features(said, turn.heard_at, people, knows_wearer),
            "under way": moment == "under way",
            "silence": turn.heard_at - turn.end if moment == "unanswered" else 0.0,
        }
        passage = self._context.passage(said, moment == "under way")
        if moment == "ended":
            self._context.add(said, features)
        return self._cue.assess(features, moment, answer, passage)

    def _place_of(self, speaker: int | None, now: float) -> float | None:
        person = self._directory.find(speaker)
        for sighting in reversed(self._lookback.between(now - PLACE_HOLDS_SECONDS, now + 1)):
            for track in (
                person.tracks & sighting.places.keys() if person and sighting.faces else ()
            ):
                return sighting.places[track]
        return None
