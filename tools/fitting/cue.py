"""Fits the cue model, and prints how it does on the scripts and meetings that a fit left out.

python -m tools.fitting.cue
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace

import lightgbm
import numpy as np
import score
from scipy.special import expit
from tools.fitting.boosting import boost
from tools.scenes import WORK
from tools.scenes.conversations import seeded
from tools.scenes.takes import Take, recorded

from sidecue_accessibility import thresholds
from sidecue_backend.session.presenter import Presenter
from sidecue_bridge.protocol import Hello
from sidecue_bridge.recording import AUDIO
from sidecue_models.cue.wording import Wording
from sidecue_models.events import (
    Answer,
    Assessment,
    Event,
    Moment,
    SecondLook,
    Seen,
    Turn,
    UnderWay,
)
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees, table
from sidecue_models.hearing.names import WearerNames
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.referent.model import Referent

FOLDS = 4
PARTS = ("during", "ending", "after")
FOR_WEARER_SIGNS = {
    **dict.fromkeys(("calls", "calls in remark", "name set off", "silence"), 1),
    **dict.fromkeys(("follows wearer", "answers wearer", "echoes wearer", "own calls"), 1),
    **dict.fromkeys(("to several", "to several in remark", "calls another"), -1),
    **dict.fromkeys(("to nobody here", "to nobody here in remark", "own to nobody here"), -1),
    **dict.fromkeys(("wearer chance", "people", "voices", "echoes other"), -1),
    **{f"facing {part}": 1 for part in PARTS},
    **{f"{name} {part}": -1 for name in ("yaw", "yaw to others", "lowered") for part in PARTS},
}
WAITS_SIGNS = dict.fromkeys(("asks", "asks in remark", "question mark", "rise", "silence"), 1)


@dataclass(frozen=True)
class Case(Assessment):
    features: Features = None
    answer: Answer | None = None


class Collector:
    """Takes the cue model's place, and keeps what it is asked."""

    def __init__(self) -> None:
        self.wording = Wording.load(FOLDER / "wording.safetensors")

    def assess(self, features: Features, moment: Moment, answer: Answer | None) -> Case:
        return Case(0, 0, moment, features, answer)


@dataclass(frozen=True)
class Played:
    take: Take
    events: list[Event]

    @property
    def turns(self) -> list[Turn]:
        turns = (getattr(event, "turn", event) for event in self.events)
        return [turn for turn in turns if isinstance(turn, Turn) and turn.assessment]

    @property
    def kind(self) -> str:
        take = self.take
        sight = "camera" if take.fps else "sound, enrolled" if take.is_enrolled else "sound"
        return f"{'meetings' if take.is_meeting else 'everyday'}, {sight}"

    @property
    def fold(self) -> int:
        """The same people recur in a series of meetings, so a series stays together."""
        source = self.take.source
        series = {"IS1001": 0, "IS1006": 1, "ES2008": 2, "TS3005": 3}
        return series[source[:6]] if self.take.is_meeting else seeded(source, 0).integers(FOLDS)

    def answers(self) -> np.ndarray:
        """(turn, 2): whether a cue on each would be right, and be for a question."""
        truths = [score.turn_behind(vars(turn), self.take.turns) for turn in self.turns]
        right = [bool(truth and score.is_for_wearer(truth)) for truth in truths]
        asks = [bool(truth and (truth["act"] or "").startswith("el.")) for truth in truths]
        return np.array([right, asks], bool).T

    def told(self, chances: np.ndarray) -> list[dict]:
        """What a client would receive, if the cue model gave these (turn, 2) answers."""
        presenter, left, told = Presenter(Hello(token="", audio=AUDIO)), iter(chances.tolist()), []
        for event in self.events:
            turn = getattr(event, "turn", event)
            if isinstance(turn, Turn) and turn.assessment:
                turn = replace(turn, assessment=Assessment(*next(left), turn.assessment.moment))
                event = type(event)(turn) if isinstance(event, UnderWay | SecondLook) else turn
            for message in presenter.tell(event, None):
                told.append(message.model_dump(by_alias=True))
                told[-1]["received"] = getattr(turn, "heard_at", 0)
        return told


def play(take: Take, speakers: SpeakerModel, referent: Referent | None = None) -> Played:
    interpreter = Interpreter(Identifier(speakers), WearerNames(take.names), referent, Collector())
    events = (event for percept in take.percepts() for event in interpreter.take(percept))
    return Played(take, [event for event in events if not isinstance(event, Seen)])


def takes() -> Iterator[Take]:
    for path in recorded("everyday", "everyday-kokoro", "meetings"):
        is_meeting = Take(path).is_meeting
        for number in range(2 if is_meeting else 6):
            is_enrolled, is_silent = seeded(path.stem, number).random(2) < (0.3, 0.2 * is_meeting)
            fps, is_lively = (
                (10, 5, 5)[number % 3],
                number % 3 == 2 or (is_meeting and "+1" in path.stem),
            )
            yield Take(path, number, fps, is_enrolled, is_lively, is_silent)
        yield Take(path, fps=0, is_enrolled=True)
        if not is_meeting or "+" not in path.stem:
            yield Take(path, fps=0)
            yield Take(path, fps=0.2, is_enrolled=True)


def fit(played: list[Played]) -> tuple[Trees, Trees]:
    cases = [turn.assessment.features for each in played for turn in each.turns]
    names = sorted({name for case in cases for name in case})
    values, (right, asks) = table(cases, names), np.concatenate([p.answers() for p in played]).T
    # A scene has one take by sound alone, and several with a camera.
    weights = np.concatenate([[1 + 2 * (not p.take.fps)] * len(p.turns) for p in played])
    data = lightgbm.Dataset(values, right, weight=weights)
    for_wearer = boost(data, names, FOR_WEARER_SIGNS, 260, min_data_in_leaf=120, lambda_l2=60)
    data = lightgbm.Dataset(values[right], asks[right])
    return for_wearer, boost(data, names, WAITS_SIGNS, 80, min_data_in_leaf=120, num_leaves=8)


def left_out(played: list[Played]) -> list[np.ndarray]:
    """For each take, the (turn, 2) log odds by trees that were fitted without its source."""
    models = [fit([each for each in played if each.fold != fold]) for fold in range(FOLDS)]
    return [
        np.transpose(
            [trees([t.assessment.features for t in each.turns]) for trees in models[each.fold]]
        )
        for each in played
    ]


def report(played: list[Played], chances: list[np.ndarray]) -> None:
    scenes = {}
    for each, answers in zip(played, chances, strict=True):
        truth = each.take.truth | {"turns": each.take.turns}
        scenes.setdefault(each.kind, []).append((truth, each.told(answers)))
    for kind, told in sorted(scenes.items()):
        figures = score.score(told)
        names = ("cues", "precision", "questions", "question_recall", "speaker_accuracy")
        print(f"  {kind:<28}", *(f"{name} {figures[name]}" for name in names))


def main() -> None:
    speakers = SpeakerModel.load()
    played = [each for each in (play(take, speakers) for take in takes()) if each.turns]
    odds = left_out(played)
    (WORK / "cue.pickle").write_bytes(pickle.dumps((played, odds)))
    for name, trees in zip(("for_wearer", "waits"), fit(played), strict=True):
        trees.save(FOLDER / f"{name}.safetensors")
    for thresholds.WAITING in (0.3, 0.4, 0.5):
        print(f"At {thresholds.WAITING} for a turn that waits:")
        report(played, [expit(each) for each in odds])


if __name__ == "__main__":
    main()
