"""Puts labelled dialogues to the live path's judge, a turn at a time. It never sees a label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tqdm import tqdm

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue, Sample, answer_index
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line, Query, Task
from sidecue_models.referent.resolver import ReferentResolver, Verdict
from sidecue_models.referent.signals import PAST_TURNS


@dataclass(frozen=True)
class Prediction:
    dialogue: Dialogue
    turn: int
    verdict: Verdict
    asked: tuple[Query, int] | None = None  # None: whom the turn is for

    @property
    def sample(self) -> Sample:
        return self.dialogue.samples[self.turn]

    @property
    def past(self) -> list[Line]:
        return [s.line for s in self.dialogue.samples[max(0, self.turn - PAST_TURNS) : self.turn]]

    @property
    def task(self) -> Task:
        return self.asked[0].task if self.asked else "sti"

    @property
    def answer(self) -> int | None:
        """The truth's place in the verdict, if it has one."""
        players = list(self.verdict.players)
        if self.asked is None:
            return answer_index(self.sample, players)
        return players.index(self.asked[1]) if self.asked[1] in players else None


@dataclass(frozen=True)
class Foreseen:
    dialogue: Dialogue
    turn: int
    speakers: list[int]
    words: list[str] | None


@dataclass
class Results:
    predictions: list[Prediction] = field(default_factory=list)
    forecasts: list[Foreseen] = field(default_factory=list)


@dataclass(frozen=True)
class Forecasting:
    every: int = 0  # turns between forecasts, which are slow; 0 makes none
    words: bool = False


def predict(
    referent: Referent,
    dialogues: Sequence[Dialogue],
    encoder: Encoder,
    forecasting: Forecasting = Forecasting(),
) -> Results:
    results = Results()
    with tqdm(total=sum(len(d.samples) for d in dialogues), desc="Answering", unit="turn") as bar:
        for dialogue in dialogues:
            judge = ReferentResolver(referent)
            for turn, sample in enumerate(dialogue.samples):
                judge.add(encoder.line(sample))
                results.predictions += _asked(judge, dialogue, turn)
                if forecasting.every and (turn + 1) % forecasting.every == 0:
                    reader = judge.reader
                    speakers = reader.forecast_speakers(dialogue.players, referent.style.forecast)
                    words = reader.forecast_words(speakers) if forecasting.words else None
                    results.forecasts.append(Foreseen(dialogue, turn, speakers, words))
                bar.update()
    return results


def _asked(judge: ReferentResolver, dialogue: Dialogue, turn: int) -> Iterator[Prediction]:
    sample = dialogue.samples[turn]
    addressee = bool(sample.to or sample.yous)
    if (addressee or sample.asked) and (listeners := dialogue.listeners(sample)):
        verdicts = judge.decide(listeners, [query for query, _ in sample.asked], addressee)
        for verdict, asked in zip(verdicts, [*[None] * addressee, *sample.asked], strict=True):
            yield Prediction(dialogue, turn, verdict, asked)
