"""Plays a take through the live identity and cue code, and scores what a client would be told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import score
from tools.fitting.wording import without
from tools.scenes.folds import fold_of
from tools.scenes.takes import Take

from sidecue_backend.session.presenter import Presenter
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.cue.passage import Passage
from sidecue_models.cue.wording import Wording
from sidecue_models.events import (
    Answer,
    Assessment,
    Event,
    Merged,
    Moment,
    SecondLook,
    Turn,
    UnderWay,
)
from sidecue_models.fitted.trees import Features
from sidecue_models.hearing.names import WearerNames
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.referent.model import Referent


@dataclass(frozen=True)
class Case(Assessment):
    features: Features = None
    answer: Answer | None = None
    passage: Passage = None


@dataclass(frozen=True)
class Collector:
    """Takes the cue model's place, and keeps what it is asked."""

    wording: Wording

    def assess(
        self, features: Features, moment: Moment, answer: Answer | None, passage: Passage
    ) -> Case:
        return Case(0, 0, moment, features, answer, passage)


@dataclass(frozen=True)
class Played:
    take: Take
    events: list[Event]

    @cached_property
    def turns(self) -> list[Turn]:
        """One for each time that the cue model was asked."""
        turns = (getattr(event, "turn", event) for event in self.events)
        return [turn for turn in turns if isinstance(turn, Turn) and turn.assessment]

    @cached_property
    def answers(self) -> np.ndarray:
        """(turn, 2): whether a cue on each would be right, and be for a question."""
        true_turns = self.take.turns
        truths = [score.turn_behind(vars(turn), true_turns) for turn in self.turns]
        right = [bool(truth and score.is_for_wearer(truth)) for truth in truths]
        asks = [bool(truth and (truth["act"] or "").startswith("el.")) for truth in truths]
        return np.array([right, asks], bool).T

    @property
    def kind(self) -> str:
        take = self.take
        sight = "camera" if take.fps else "sound, enrolled" if take.is_enrolled else "sound"
        return f"{take.set_name}, {sight}"

    @property
    def fold(self) -> int:
        return fold_of(self.take.source)

    def scene(self, chances: np.ndarray) -> tuple[dict, list[dict]]:
        """The truth and the messages, if the cue model gave these (turn, 2) answers."""
        return self.take.truth | {"turns": self.take.turns}, told(self._assessed(chances))

    def _assessed(self, chances: np.ndarray) -> Iterator[Event]:
        left = iter(chances.tolist())
        for event in self.events:
            turn = getattr(event, "turn", event)
            if isinstance(turn, Turn) and turn.assessment:
                turn = replace(turn, assessment=Assessment(*next(left), turn.assessment.moment))
                event = type(event)(turn) if isinstance(event, UnderWay | SecondLook) else turn
            yield event


def told(events: Iterable[Event], sensitivity: int = 3) -> list[dict]:
    """Each message is received as soon as its sound has been heard, with no time to compute."""
    hello = Hello(token="", audio=AUDIO, wearer=Wearer(sensitivity=sensitivity))
    presenter, messages = Presenter(hello), []
    for event in events:
        heard_at = getattr(getattr(event, "turn", event), "heard_at", 0)
        for message in presenter.tell(event, None):
            if message.type in ("turn", "cue", "merge"):
                messages.append(message.model_dump(by_alias=True) | {"received": heard_at})
    return messages


@cache
def _models(fold: int) -> tuple[SpeakerModel, Collector]:
    return SpeakerModel.load(), Collector(Wording.load(without(fold)))


def play(take: Take, referent: Referent | None = None) -> Played:
    speakers, collector = _models(fold_of(take.source))
    interpreter = Interpreter(
        take.identifier(speakers), WearerNames(take.names), referent, collector
    )
    events = (event for percept in take.percepts() for event in interpreter.take(percept))
    return Played(take, [e for e in events if isinstance(e, Turn | UnderWay | SecondLook | Merged)])
