"""The wearer's side of a session: what they are told, and what follows from what they do."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from sidecue_accessibility import thresholds, wording
from sidecue_accessibility.heard import WEARER, Heard
from sidecue_accessibility.recap import LastLines, LastWords
from sidecue_backend.session.choices import Choices
from sidecue_backend.session.cues import Cues
from sidecue_backend.session.live_text import LiveText
from sidecue_backend.session.person_ids import PersonIds
from sidecue_backend.session.recaps import recap
from sidecue_backend.session.requests import FAILURES, Span, answer_to
from sidecue_backend.session.turns import (
    SAME_MOMENT_SECONDS,
    Reworded,
    as_heard,
    as_message,
    as_prompt,
    is_same_speech,
    rounded,
    words_after,
)
from sidecue_bridge import protocol
from sidecue_bridge.protocol import ProtocolError, ServerMessage
from sidecue_models.events import (
    Event,
    Forecast,
    Known,
    Lull,
    Merged,
    NameHeard,
    Outcome,
    SecondLook,
    Seen,
    Speaking,
    Turn,
    UnderWay,
)
from sidecue_models.people.players import label
from sidecue_models.wearer.requests import Correction, Teaching

BY_SUBSCRIPTION = frozenset({"turn", "forecast", "people", "prompt", "speaking", "caption"})
CORRECTABLE_TURNS = 256


class Presenter:
    def __init__(self, hello: protocol.Hello) -> None:
        self.choices, self.ids = Choices(hello), PersonIds()
        self.spans: dict[str, Span] = {}  # of the newest turns, by id
        self._policy, self._cues = self.choices.policy, Cues(self.choices)
        self._last_words, self._last_lines = LastWords(), LastLines()
        self._live = LiveText(self.choices)
        self._turn_numbers = count(1)
        self._newest_turn: tuple[str, Heard] | None = None
        self._told_early: Turn | None = None
        self._early_words = Reworded("", 0, "")  # as many of its words as have been read anew
        self.reworded: Reworded | None = None  # until the log has taken it
        self._is_recalled = False  # the newest turn is among the last words
        self._continued_at = self._heard_at = -math.inf

    @property
    def settings(self) -> protocol.Settings:
        return self.choices.settings

    @property
    def camera(self) -> protocol.Camera:
        return self.choices.camera

    @property
    def wants_forecasts(self) -> bool:
        return "forecast" in self.choices.subscribed or bool(self.choices.wearer.cues.get("next"))

    def is_due(self, message: ServerMessage) -> bool:
        return message.type not in BY_SUBSCRIPTION or message.type in self.choices.subscribed

    def tell(self, event: Event, now: float | None) -> Iterator[ServerMessage]:
        if now is not None and (lost := self._cues.lost(now)):
            self.withdraw(lost)
        return map(self.ids.stamped, self._tell(event, now))

    def _tell(self, event: Event, now: float | None) -> Iterator[ServerMessage]:
        self._heard_at = getattr(event, "heard_at", self._heard_at)
        match event:
            case Turn():
                yield from self._tell_turn(event, event.heard_at if now is None else now)
            case UnderWay(turn):
                yield from self._tell_early(turn, turn.heard_at if now is None else now)
            case SecondLook(turn):
                yield from self._tell_again(turn, turn.heard_at if now is None else now)
            case Forecast():
                yield from self._tell_forecast(event, event.heard_at if now is None else now)
            case NameHeard() if self.choices.players.offer(
                label(event.player), event.name, event.chance
            ):
                player, chance = label(event.player), round(event.chance, 4)
                text = wording.suggestion(player, event.name)
                yield protocol.Suggestion(
                    player=player, name=event.name, confidence=chance, text=text
                )
            case Merged():
                source, into = label(event.source), label(event.into)
                for keeper in (
                    self._policy,
                    self.choices.players,
                    self._last_words,
                    self._last_lines,
                ):
                    keeper.merge(source, into)
                yield self.ids.merge(source, into)
                yield from self._live.merge(source, into, self._heard_at)
                if self.choices.players.given != self.settings.players:
                    yield self.choices.settle()
            case Speaking():
                yield from self._live.hear(event)
            case Lull():
                yield from self._live.stop(event.heard_at)
            case Known():
                before = self.settings
                if self.choices.know(event) != before:
                    yield self.settings
            case Outcome():
                yield from self._tell_outcome(event)
            case Seen() if "people" in self.choices.subscribed:
                people = [
                    protocol.Person(
                        player=label(mark.player),
                        box=mark.box,
                        keypoints={**mark.keypoints},
                        person=self.ids.of(label(mark.player)),
                    )
                    for mark in event.marks
                ]
                yield protocol.People(time=event.time, people=people)

    def act(self, action: protocol.Action, now: float) -> list[ServerMessage]:
        match action:
            case protocol.Configure():
                return [self.choices.configure(action)]
            case protocol.Pause():
                return [self.choices.settle(paused=True)]
            case protocol.Continue():
                if self.settings.paused:
                    self._continued_at = now
                return [self.choices.settle(paused=False)]
            case protocol.NamePlayer():
                if (player := self.ids.player(action.player)) is None:
                    raise ProtocolError("bad_message", FAILURES["no_player"])
                self.choices.players.give(player, action.name)
                return [self.choices.settle()]
            case protocol.KeepWords(keep=True, consent=False):
                message = "Words are kept only once you confirm that the others have agreed."
                raise ProtocolError("no_consent", message)
            case protocol.KeepWords():
                return [self.choices.settle(keep_words=action.keep)]
            case protocol.AskRecap():
                return [recap(self._last_words, self._last_lines, self.choices, now)]
            case protocol.Dismiss() if self._cues.newest and action.cue == self._cues.newest.id:
                self._policy.dismiss()
            case protocol.Shown():
                self._cues.confirm(action.cue)
            case protocol.Verdict():
                return self._cues.judge(action.cue, action.right)
            case protocol.Bookmark(missed=True):
                return self._cues.miss(now if action.time is None else action.time)
        return []

    def _tell_outcome(self, outcome: Outcome) -> Iterator[ServerMessage]:
        answer = answer_to(outcome, self.choices.players, self.choices.wearer.names)
        match outcome.request:
            case Teaching(name=name) if answer.ok and outcome.saying:
                yield self.choices.teach(name, outcome.saying)
            case Correction(start, end, is_wearer=True) if answer.ok:
                self._last_words.disown(start, end)
                self._last_lines.disown(start, end)
        yield answer

    def withdraw(self, cue: protocol.Cue) -> None:
        """It was dropped before it reached the wearer."""
        self._policy.withdraw(cue.kind, cue.start)

    def _tell_early(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        """A cue always follows its turn, so the speech so far is told as a turn of its own."""
        heard = as_heard(turn)
        if heard.is_own or not self._policy.is_for_wearer(heard):
            return
        if self._may_cue(heard, turn) and (decision := self._policy.consider(heard, now)):
            yield (told := self._message(turn))
            self._newest_turn, self._told_early = (told.id, heard), turn
            self._early_words = Reworded(told.id, told.start, "")
            yield self._cues.give(decision, told.id, heard, turn.place)

    def _tell_again(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        heard = as_heard(turn)
        if self._newest_turn and self._may_cue(heard, turn) and self._policy.is_for_wearer(heard):
            if not self._is_recalled:
                self._recall(heard)
            self._note_question(heard)
            if decision := self._policy.consider(heard, now):
                yield self._cues.give(decision, self._newest_turn[0], heard, turn.place)

    def _recall(self, heard: Heard) -> None:
        is_likely = heard.for_wearer >= thresholds.RECAP or self._policy.is_for_wearer(heard)
        self._is_recalled = is_likely and heard.has_substance and not heard.is_own
        if self._is_recalled:
            self._last_words.add(heard)

    def _note_question(self, heard: Heard) -> None:
        if self._is_recalled and heard.is_question:
            self._last_lines.ask(heard)

    def _message(self, turn: Turn) -> protocol.Turn:
        number = next(self._turn_numbers)
        self.spans[f"t{number}"] = turn.start, turn.end
        self.spans.pop(f"t{number - CORRECTABLE_TURNS}", None)
        return as_message(turn, f"t{number}")

    def _untold(self, turn: Turn) -> Turn | None:
        """What is left of a turn whose beginning was told early."""
        early = self._told_early
        if early is None or not is_same_speech(early, turn):
            return turn
        goes_on = turn.end > early.end + SAME_MOMENT_SECONDS
        rest = words_after(early.text, turn.text) if goes_on else ""
        words = turn.text.split()
        head = [*self._early_words.text.split(), *words[: len(words) - len(rest.split())]]
        self.reworded = self._early_words = replace(self._early_words, text=" ".join(head))
        if not goes_on:
            unread = words_after(turn.text, early.text)
            self._told_early = replace(early, speaker=turn.speaker, text=unread)
            return None
        self._told_early = None
        return replace(turn, start=early.end, text=rest)

    def _tell_turn(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        if not turn.text:  # it lay under somebody else's speech
            yield self._message(turn)
            return
        heard, rest = as_heard(turn), self._untold(turn)
        if not turn.is_ignored:
            self._recall(heard)
            self._last_lines.add(heard)
            self._note_question(heard)
        captions = () if turn.is_ignored else self._live.caption(heard, turn.place, is_final=True)
        if rest is None:
            self._newest_turn = self._early_words.turn, heard
            self._policy.consider(heard, math.inf)  # too late for a cue, but it follows the talk
            yield from captions
            return
        yield (told := self._message(rest))
        self._newest_turn = told.id, heard
        if self._may_cue(heard, turn):
            if decision := self._policy.consider(heard, now):
                yield self._cues.give(decision, told.id, heard, turn.place)
            else:
                yield from self._cues.pass_over(told.id, heard, turn.place, now)
        yield from captions
        if "prompt" in self.choices.subscribed:
            yield as_prompt(turn, told.id)

    def _tell_forecast(self, forecast: Forecast, now: float) -> Iterator[ServerMessage]:
        if self._newest_turn is None:
            return
        turn, heard = self._newest_turn
        chances = rounded(forecast.next)
        yield protocol.Forecast(turn=turn, next=chances)
        if self._may_cue(heard) and (
            decision := self._policy.consider_next(chances.get(WEARER, 0.0), heard, now)
        ):
            yield self._cues.give(decision, turn, heard, None)

    def _may_cue(self, heard: Heard, turn: Turn | None = None) -> bool:
        if turn and turn.is_ignored:
            return False
        return not self.settings.paused and heard.end > self._continued_at
