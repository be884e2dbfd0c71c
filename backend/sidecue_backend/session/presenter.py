"""The wearer's side of a session: what they have chosen, and so what they are told."""

import base64
import math
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import count

from sidecue_accessibility import thresholds, wording
from sidecue_accessibility.heard import WEARER, Assessed, Heard
from sidecue_accessibility.layout import Screen
from sidecue_accessibility.players import PlayerNames
from sidecue_accessibility.policy import CuePolicy, Decision
from sidecue_accessibility.recap import LastWords
from sidecue_accessibility.theme import Theme
from sidecue_bridge import protocol
from sidecue_bridge.protocol import Direction, ProtocolError, ServerMessage, WearerSettings
from sidecue_models.events import (
    Event,
    Forecast,
    Merged,
    NameHeard,
    SecondLook,
    Seen,
    Turn,
    UnderWay,
)
from sidecue_models.people.players import GROUP, label

AHEAD_DEGREES = 12
SAME_MOMENT_SECONDS = 0.2
BY_SUBSCRIPTION = frozenset({"turn", "forecast", "people", "prompt"})


class Presenter:
    def __init__(self, hello: protocol.Hello) -> None:
        self.camera, self._display, self._subscribed = hello.camera, hello.display, hello.subscribe
        self._policy = CuePolicy(WearerSettings().changed(hello.wearer))
        self._players, self._last_words = PlayerNames(), LastWords()
        self._turn_numbers, self._cue_numbers = count(1), count(1)
        self._newest_turn: tuple[str, Heard] | None = None
        self._told_early: Turn | None = None
        self._is_recalled = False  # the newest turn is among the last words
        self._newest_cue: str | None = None
        self._continued_at = -math.inf
        self.settings = protocol.Settings()
        self._settle()

    @property
    def wants_forecasts(self) -> bool:
        return "forecast" in self._subscribed or bool(self._policy.settings.cues.get("next"))

    def is_due(self, message: ServerMessage) -> bool:
        return message.type not in BY_SUBSCRIPTION or message.type in self._subscribed

    def tell(self, event: Event, now: float | None) -> Iterator[ServerMessage]:
        match event:
            case Turn():
                yield from self._tell_turn(event, event.heard_at if now is None else now)
            case UnderWay(turn):
                yield from self._tell_early(turn, turn.heard_at if now is None else now)
            case SecondLook(turn):
                yield from self._tell_again(turn, turn.heard_at if now is None else now)
            case Forecast():
                yield from self._tell_forecast(event, event.heard_at if now is None else now)
            case NameHeard() if self._players.offer(label(event.player), event.name, event.chance):
                player, chance = label(event.player), round(event.chance, 4)
                text = wording.suggestion(player, event.name)
                yield protocol.Suggestion(
                    player=player, name=event.name, confidence=chance, text=text
                )
            case Merged():
                source, into = label(event.source), label(event.into)
                for keeper in (self._policy, self._players, self._last_words):
                    keeper.merge(source, into)
                yield protocol.Merge(source=source, into=into)
                if self._players.given != self.settings.players:
                    yield self._settle()
            case Seen() if "people" in self._subscribed:
                people = [
                    protocol.Person(player=label(m.player), box=m.box, keypoints={**m.keypoints})
                    for m in event.marks
                ]
                yield protocol.People(time=event.time, people=people)

    def act(self, action: protocol.Action, now: float) -> list[ServerMessage]:
        match action:
            case protocol.Configure():
                self._policy.settings = self._policy.settings.changed(action.wearer)
                self.camera = action.camera or self.camera
                self._display = action.display or self._display
                if action.subscribe is not None:
                    self._subscribed = action.subscribe
                return [self._settle()]
            case protocol.Pause():
                return [self._settle(paused=True)]
            case protocol.Continue():
                if self.settings.paused:
                    self._continued_at = now
                return [self._settle(paused=False)]
            case protocol.NamePlayer():
                self._players.give(action.player, action.name)
                return [self._settle()]
            case protocol.KeepWords(keep=True, consent=False):
                message = "Words are kept only once you confirm that the others have agreed."
                raise ProtocolError("no_consent", message)
            case protocol.KeepWords():
                return [self._settle(keep_words=action.keep)]
            case protocol.AskRecap():
                return [self._recap(now)]
            case protocol.Dismiss() if action.cue == self._newest_cue:
                self._policy.dismiss()
        return []

    def _settle(self, **changes: bool) -> protocol.Settings:
        wearer = self._policy.settings
        derived = {"wearer": wearer, "theme": Theme.of(wearer), "players": {**self._players.given}}
        self.settings = self.settings.model_copy(update=derived | changes)
        self._screen = Screen(self._display, wearer) if self._display else None
        return self.settings

    def withdraw(self, cue: protocol.Cue) -> None:
        """It was dropped before it reached the wearer."""
        self._policy.withdraw(cue.kind, cue.start)

    def _tell_early(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        """A cue always follows its turn, so the speech so far is told as a turn of its own."""
        heard = self._heard(turn)
        if heard.is_own or not self._policy.is_for_wearer(heard):
            return
        if self._may_cue(heard, turn) and (decision := self._policy.consider(heard, now)):
            yield (told := self._message(turn))
            self._newest_turn, self._told_early = (told.id, heard), turn
            yield self._cue(decision, told.id, heard, self._direction(turn.place))

    def _tell_again(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        heard = self._heard(turn)
        if self._newest_turn and self._may_cue(heard, turn) and self._policy.is_for_wearer(heard):
            if not self._is_recalled:
                self._recall(heard)
            if decision := self._policy.consider(heard, now):
                yield self._cue(decision, self._newest_turn[0], heard, self._direction(turn.place))

    def _recall(self, heard: Heard) -> None:
        is_likely = heard.for_wearer >= thresholds.RECAP or self._policy.is_for_wearer(heard)
        self._is_recalled = is_likely and heard.has_substance and not heard.is_own
        if self._is_recalled:
            self._last_words.add(heard)

    def _heard(self, turn: Turn) -> Heard:
        heard = Heard(
            speaker=None if turn.speaker is None else label(turn.speaker),
            text=turn.text,
            start=round(turn.start, 2),
            end=round(turn.end, 2),
            to_wearer=turn.to.get(WEARER, 0.0),
            to_group=turn.to.get(GROUP, 0.0),
            about_wearer=turn.about.get(WEARER, 0.0),
            names_wearer=turn.names_wearer,
            faced_wearer=turn.faced_wearer,
            may_be_wearer=turn.may_be_wearer,
        )
        if (weighed := turn.assessment) is None:
            return heard
        assessed = Assessed(
            **vars(heard),
            chance=weighed.for_wearer,
            waits=weighed.waits,
            is_under_way=weighed.moment == "under way",
        )
        # People do not address themselves, so that voice was taken for the wearer's in error.
        is_mistaken = assessed.is_own and weighed.for_wearer > thresholds.TELLING
        return replace(assessed, speaker=None) if is_mistaken else assessed

    def _message(self, turn: Turn) -> protocol.Turn:
        return protocol.Turn(
            id=f"t{next(self._turn_numbers)}",
            start=round(turn.start, 2),
            end=round(turn.end, 2),
            speaker=None if turn.speaker is None else label(turn.speaker),
            text=turn.text,
            to=_rounded(turn.to),
            about=_rounded(turn.about),
            for_wearer=round(turn.assessment.for_wearer, 4) if turn.assessment else None,
        )

    def _untold(self, turn: Turn) -> Turn | None:
        """What is left of a turn whose beginning was told early."""
        early = self._told_early
        if early is None or turn.start >= early.end - SAME_MOMENT_SECONDS:
            return turn
        words, told = turn.text.split(), early.text.split()
        if turn.end <= early.end + SAME_MOMENT_SECONDS:
            self._told_early = replace(early, text=" ".join(told[len(words) :]))
            return None
        self._told_early = None
        return replace(turn, start=early.end, text=" ".join(words[len(told) :]))

    def _tell_turn(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        if not turn.text:  # it lay under somebody else's speech
            yield self._message(turn)
            return
        heard, rest = self._heard(turn), self._untold(turn)
        if not turn.is_ignored:
            self._recall(heard)
        if rest is None:
            self._policy.consider(heard, math.inf)  # too late for a cue, but it follows the talk
            return
        yield (told := self._message(rest))
        self._newest_turn = told.id, heard
        if self._may_cue(heard, turn) and (decision := self._policy.consider(heard, now)):
            yield self._cue(decision, told.id, heard, self._direction(turn.place))
        if "prompt" in self._subscribed:
            png = None
            if turn.frame is not None:
                turn.frame.save(buffer := BytesIO(), "PNG", compress_level=1)
                png = base64.b64encode(buffer.getvalue()).decode()
            yield protocol.Prompt(turn=told.id, text=turn.prompt.strip(), png=png)

    def _tell_forecast(self, forecast: Forecast, now: float) -> Iterator[ServerMessage]:
        if self._newest_turn is None:
            return
        turn, heard = self._newest_turn
        chances = _rounded(forecast.next)
        yield protocol.Forecast(turn=turn, next=chances)
        if self._may_cue(heard) and (
            decision := self._policy.consider_next(chances.get(WEARER, 0.0), heard, now)
        ):
            yield self._cue(decision, turn, heard, None)

    def _may_cue(self, heard: Heard, turn: Turn | None = None) -> bool:
        if turn and turn.is_ignored:
            return False
        return not self.settings.paused and heard.end > self._continued_at

    def _cue(
        self, decision: Decision, turn: str, heard: Heard, direction: Direction | None
    ) -> protocol.Cue:
        kind, speaker, wearer = decision.kind, decision.speaker, self._policy.settings
        name = self._players.of(speaker)
        self._newest_cue = f"c{next(self._cue_numbers)}"
        return protocol.Cue(
            id=self._newest_cue,
            turn=turn,
            kind=kind,
            speaker=speaker,
            text=wording.cue(kind, name),
            direction=direction,
            confidence=round(decision.confidence, 4),
            start=heard.start,
            end=heard.end,
            expires_at=round(decision.expires_at, 2),
            reasons=[*decision.reasons],
            channels=wearer.cues[kind],
            seconds=wearer.cue_seconds,
            layout=self._screen.cue(kind, speaker, name, direction) if self._screen else None,
        )

    def _recap(self, now: float) -> protocol.Recap:
        remark = self._last_words.recall(now)
        text = wording.NO_RECAP
        if remark:
            text = wording.recap(self._players.of(remark.speaker), remark.words)
        pages = self._screen.pages(text) if self._screen else []
        return protocol.Recap(text=text, pages=pages, **vars(remark) if remark else {})

    def _direction(self, place: float | None) -> Direction | None:
        if place is None:
            return None
        degrees = (place - 0.5) * self.camera.fov_degrees
        return "ahead" if abs(degrees) <= AHEAD_DEGREES else "left" if degrees < 0 else "right"


def _rounded(chances: dict[str, float]) -> dict[str, float]:
    return {whom: round(chance, 4) for whom, chance in chances.items()}
