"""Carries out the wearer's requests, in order with the sound."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sidecue_models.events import Event, Known, Outcome, Result, Turn, VoiceState
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.speech import Activity, Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import KEPT_STRETCHES
from sidecue_models.people.voice_space import VoicePrint, VoiceSpace
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.trace import Record
from sidecue_models.wearer.reading import parts_read
from sidecue_models.wearer.requests import (
    Correction,
    Forgetting,
    Ignoring,
    Joining,
    Reading,
    Request,
    Teaching,
    Timed,
)
from sidecue_models.wearer.saved_voice import SavedVoices
from sidecue_models.wearer.teaching import saying_in, sounds_like

ENROLLED_SECONDS = 1.0  # of speech that the wearer has said is theirs, before it counts as known
READING_SECONDS = 1.5  # of a sentence, with nobody else speaking
# An answer waits this long after its span for the words, and longer while somebody is speaking.
QUIET_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 1.0, 8.0
MOST_WAITING = 16
GAP_MARGIN_SECONDS = 0.4  # speech this near to lost sound may have lost a part
OTHER_VOICE_LOG_ODDS = -3.0  # well under even, since one word says little of a voice


@dataclass(frozen=True, eq=False)
class _Stretch:
    start: float
    end: float
    text: str
    voice: Voice | None
    is_alone: bool
    goes_on: bool  # it was cut for its length, and its speaker had not stopped

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class _Offer:
    """What somebody else said in the last try at teaching a name. It may have been a remark."""

    name: str = ""
    saying: str = ""
    end: float = math.inf

    def confirms(self, name: str, saying: str, stretch: _Stretch) -> bool:
        return name == self.name and stretch.start > self.end and sounds_like(saying, self.saying)


class Controls:
    def __init__(self, interpreter: Interpreter, space: VoiceSpace, saved: SavedVoices) -> None:
        self._interpreter, self._space, self._saved = interpreter, space, saved
        self._identifier, self._directory = interpreter.identifier, interpreter.identifier.directory
        self._recent: deque[_Stretch] = deque(maxlen=KEPT_STRETCHES)
        self._waiting: list[Timed] = []
        self._answered: deque[Timed] = deque(maxlen=MOST_WAITING)  # cut to what had been said
        self._gaps: deque[tuple[float, float]] = deque(maxlen=KEPT_STRETCHES)
        self._offered = _Offer()
        self._activity = Activity(0.0, 0.0)
        self._known = Known()

    def restore(self, voice_print: str) -> Known:
        """Take a saved voice. Raises DataError for one that cannot be used."""
        self._identifier.know_wearer(self._saved.read(voice_print))
        self._known = self._knowledge()
        return self._known

    def ask(self, request: Request) -> Iterator[Event]:
        match request:
            case Forgetting():
                self._identifier.know_wearer(None)
                self._waiting = [each for each in self._waiting if not isinstance(each, Reading)]
            case Joining():
                yield from self._join(request)
            case Ignoring():
                if person := self._directory.find(request.player):
                    person.is_ignored = request.is_ignored
                yield from self._answer(request, "done" if person else "no_player")
            case _:
                if not isinstance(request, Correction):  # a new try takes the place of the last
                    self._waiting = [w for w in self._waiting if not isinstance(w, type(request))]
                self._waiting = [*self._waiting, request][-MOST_WAITING:]
                yield from self._settle()
        yield from self._news()

    def after(self, record: Record) -> Iterator[Event]:
        """What follows from a record that the interpreter has taken."""
        if isinstance(record, Speech) and record.clauses:
            span, text = record.stretch, " ".join(clause.text for clause in record.clauses)
            alone = span.overlapped < 0.5
            heard = _Stretch(span.start, span.end, text, record.voice, alone, not span.closed)
            self._recent.append(heard)
            yield from self._settle()
        elif isinstance(record, Activity):
            self._activity = record
            yield from self._settle()
        if not isinstance(record, Activity | Sighting):  # these are many, and teach nothing
            yield from self._news()

    def miss(self, start: float, end: float) -> None:
        """This span has no sound. It is told before the speech that it has cut short."""
        self._gaps.append((start, end))

    def finish(self) -> Iterator[Event]:
        """The sound has stopped, so nothing that waits for it is left unanswered."""
        yield from self._settle(is_last=True)

    def hushed(self, turn: Turn) -> Turn:
        """What the wearer was asked to say is no call to them, even at a second look."""
        middle = (turn.start + turn.end) / 2
        asked = (r for r in (*self._waiting, *self._answered) if not isinstance(r, Correction))
        is_asked_for = any(each.start <= middle <= each.end for each in asked)
        return replace(turn, is_ignored=True) if is_asked_for else turn

    def _settle(self, is_last: bool = False) -> Iterator[Event]:
        now, spoken_until = self._activity.heard_at, self._activity.spoken_until
        for request in list(self._waiting):
            due = max(request.end, spoken_until) + QUIET_WAIT_SECONDS
            is_over = is_last or now >= min(due, request.end + LONGEST_WAIT_SECONDS)
            match request:
                case Reading():
                    events = list(self._enrol(request, is_over))
                case Teaching():
                    events = list(self._teach(request, is_over))
                case Correction():
                    events = list(self._correct(request, is_over))
            if events:
                self._waiting.remove(request)
                if said := self._within(request):
                    self._answered.append(replace(request, end=said[-1].end))
                yield from events

    def _enrol(self, request: Reading, is_over: bool) -> Iterator[Event]:
        """Only the stretches that hold the sentence are learnt, whoever else spoke meanwhile."""
        said = self._within(request)
        if said and said[-1].goes_on and not is_over:  # or its rest could pass for a stranger's
            return
        read = [said[i] for i in parts_read(request.sentence, [each.text for each in said])]
        clear = self._of_one_voice([each for each in read if each.is_alone])
        if sum(each.end - each.start for each in clear) >= READING_SECONDS:
            self._identifier.know_wearer(None)
            for each in clear:
                yield from self._attribute(each, is_wearer=True)
            yield from self._answer(request, "done")
        elif is_over:
            failure: Result = "unclear" if read else "other_words" if said else "no_speech"
            yield from self._answer(request, "interrupted" if self._has_gap(request) else failure)

    def _of_one_voice(self, stretches: list[_Stretch]) -> list[_Stretch]:
        """The longest, and those that sound like it."""
        placed = [(each, self._space.place(each.voice)) for each in stretches if each.voice]
        if not placed:
            return []
        longest = max((voice for _, voice in placed), key=lambda voice: voice.seconds)
        return [each for each, voice in placed if self._space.log_odds(longest, voice) >= 0]

    def _teach(self, request: Teaching, is_over: bool) -> Iterator[Event]:
        """The wearer's voice comes first. Anybody else's is weighed once the span is over."""
        said, name = self._within(request), request.name
        own = [each for each in said if not self._is_another_s(each)]
        offered, doubtful = self._offered, list[_Offer]()
        for each in [*own, *(other for other in said if is_over and other not in own)]:
            if not each.is_alone or self._is_cut(each):
                continue
            if self._has_name(each.text, name):
                outcome = Outcome(request, "known")
            elif not (saying := saying_in(each.text, name)):
                continue
            elif each in own or sounds_like(saying, name) or offered.confirms(name, saying, each):
                outcome = Outcome(request, "done", saying)
            else:
                doubtful.append(_Offer(name, saying, each.end))
                continue
            self._offered = _Offer()
            yield outcome
            return
        if is_over:
            self._offered = doubtful[0] if doubtful else _Offer()
            failure: Result = "other_words" if own else "other_voice" if said else "no_speech"
            if doubtful:
                yield Outcome(request, "other_voice", self._offered.saying)
            else:
                yield Outcome(request, "interrupted" if self._has_gap(request) else failure)

    def _is_another_s(self, stretch: _Stretch) -> bool:
        """A guess at the wearer's voice is not enough to tell."""
        wearer = self._directory.wearer
        if not (self._known.voice in ("enrolled", "saved") and wearer.voice and stretch.voice):
            return False
        odds = self._space.log_odds(wearer.voice, self._space.place(stretch.voice))
        return odds < OTHER_VOICE_LOG_ODDS

    def _is_cut(self, stretch: _Stretch) -> bool:
        first, last = stretch.start - GAP_MARGIN_SECONDS, stretch.end + GAP_MARGIN_SECONDS
        return any(start < last and first < end for start, end in self._gaps)

    def _has_gap(self, request: Timed) -> bool:
        lost = (min(end, request.end) - max(start, request.start) for start, end in self._gaps)
        is_long = max(lost, default=0) > GAP_MARGIN_SECONDS
        return is_long or any(map(self._is_cut, self._within(request)))

    def _has_name(self, text: str, name: str) -> bool:
        """This name, and not another of the wearer's. The recogniser writes it as they spell it."""
        alone = WearerNames([name])
        found = (text[start:end] for start, end in self._interpreter.names.spans(text))
        return any(each == name or alone.mark(each) != each for each in found)

    def _correct(self, request: Correction, is_over: bool) -> Iterator[Event]:
        """A turn that was cued early is still under way, and is corrected once it has ended."""
        middle = (request.start + request.end) / 2
        around = [each for each in self._recent if each.start <= middle <= each.end]
        # Where two spoke at once, the turn is the stretch that begins with it, or that has words.
        meant = max(
            around, key=lambda s: (abs(s.start - request.start) < 0.01, bool(s.text)), default=None
        )
        if meant and meant.voice:
            yield from self._attribute(meant, request.is_wearer)
            yield from self._answer(request, "done")
        elif meant or is_over:
            yield Outcome(request, "unclear" if meant else "too_old")

    def _join(self, request: Joining) -> Iterator[Event]:
        source, into = map(self._directory.find, (request.source, request.into))
        if source is None or into is None:
            yield Outcome(request, "no_player")
        elif source is into:
            yield Outcome(request, "done")
        elif source.tracks & into.seen_with:
            yield Outcome(request, "seen_together")
        else:
            yield from self._interpreter.merged(self._directory.merge(source, into))
            into.unlearn(samples := list(into.samples))
            into.learn(samples, is_certain=True)  # or later evidence could part them again
            yield from self._answer(request, "done")

    def _attribute(self, stretch: _Stretch, is_wearer: bool) -> Iterator[Event]:
        span = stretch.middle - 1e-6, stretch.middle + 1e-6
        yield from self._interpreter.merged(self._identifier.correct(*span, is_wearer))

    def _within(self, request: Timed) -> list[_Stretch]:
        return [s for s in self._recent if s.text and request.start <= s.middle <= request.end]

    def _answer(self, request: Request, result: Result) -> Iterator[Event]:
        yield from self._news()
        yield Outcome(request, result)

    def _news(self) -> Iterator[Known]:
        if (known := self._knowledge()) != self._known:
            self._known = known
            yield known

    def _knowledge(self) -> Known:
        """A print holds only what the wearer has said is theirs, and never a guess."""
        wearer = self._directory.wearer
        certain = [said.voice for said in wearer.certain if said.voice]
        state: VoiceState = "guessed" if wearer.voice else "unknown"
        voice = wearer.saved
        if voice:
            state = "saved"
        elif math.fsum(each.seconds for each in certain) >= ENROLLED_SECONDS:
            state, voice = "enrolled", VoicePrint.mean(certain)
        ignored = sorted(p.player for p in self._directory.people if p.is_ignored and p.player)
        return Known(state, self._saved.write(voice) if voice else None, tuple(ignored))
