"""Fits the weights that pool the cue model's trees with the dialogue model and the VLM.

    python -m tools.fitting.pooling

Run it after `tools.fitting.cue` and `tools.fitting.dialogue`. It uses takes that none of the models
which it weighs had seen: a fold of the spoken scenes, and the dubbed set `pooling`.
"""

import pickle
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from tools.fitting.cue import LEFT_OUT, log_odds, with_and_without_camera, worth
from tools.fitting.playing import Played, play
from tools.scenes.takes import recorded

from sidecue_models.cue.dialogue import DialogueModel
from sidecue_models.cue.model import Mixture, to_pool
from sidecue_models.cue.pooling import Odds, Pooling, Poolings, Weights
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Trees
from sidecue_models.people.players import WEARER
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings

# Added to the log odds. A wrong cue is worse than none, so everyday talk leans away from a cue. In
# a meeting few turns are ever sure, and without a leaning towards a cue hardly any would get one.
EVERYDAY_LEANING, MEETING_LEANING = -0.35, 0.35
LEAST_ODDS = -3.0  # of the trees; the many turns under it say little about a threshold


class Row(NamedTuple):
    odds: Odds
    is_true: bool
    weight: float
    is_meeting: bool


def held_out() -> Iterator[tuple[Played, np.ndarray]]:
    """Each with the trees' (turn, 2) log odds. The VLM is slow, and reads only some."""
    referent = Referent.for_listening(ModelSettings())
    for take, odds in pickle.loads(LEFT_OUT.read_bytes()):
        if take.is_in_held_out_fold:
            is_read = not take.is_meeting and take.number in (0, 2)
            yield play(take, referent if is_read else None), odds
    models = Mixture.load(FOLDER), Trees.load(FOLDER / "waits.safetensors")
    for number, path in enumerate(recorded("pooling")):
        for take in with_and_without_camera(path):
            played = play(take, referent if number % 2 else None)
            yield played, log_odds(played, models)


def rows(takes: Iterable[tuple[Played, np.ndarray]]) -> tuple[list[Row], list[Row]]:
    """For the two questions."""
    dialogue = cache(DialogueModel(ModelSettings(), FOLDER / "dialogue.safetensors"))
    for_wearer, waits = [], []
    for played, odds in takes:
        for turn, trees, (right, asks) in zip(played.turns, odds, played.answers, strict=True):
            if turn.speaker != WEARER and trees[0] > LEAST_ODDS:
                case, take = turn.assessment, played.take
                whom, waiting = to_pool(*trees, dialogue(case.passage), case.answer)
                weight = worth(take, case.features, right and asks)
                for_wearer.append(Row(whom, right, weight, take.is_meeting))
                # The dubbed scripts seldom mark a line as waiting if its question is not its end.
                if right and not take.is_dubbed:
                    waits.append(Row(waiting, asks, 1, take.is_meeting))
    return for_wearer, waits


def fit(some: list[Row], *models: str, leaning: float = 0) -> Weights:
    _, answers, weights, _ = zip(*some, strict=True)
    values = [[getattr(row.odds, name) for name in models] for row in some]
    model = LogisticRegression().fit(values, answers, weights)
    loss = log_loss(answers, model.predict_proba(values), sample_weight=weights)
    print(f"  {' and '.join(models)}: log loss {loss:.3f} on {len(some)} cases")
    found = np.append(model.coef_, model.intercept_ + leaning).round(3)
    return Weights(**dict(zip((*models, "bias"), found, strict=True)))


def pooling(title: str, every: list[Row], leaning: float = 0) -> Pooling:
    everyday = [row for row in every if not row.is_meeting]
    answered = [row for row in everyday if row.odds.vlm is not None]
    print(f"{title}, where the VLM has answered")
    for models in (["trees"], ["trees", "vlm"], ["trees", "dialogue"]):
        fit(answered, *models)
    with_vlm = fit(answered, *Odds._fields, leaning=leaning)
    print(f"{title}, in all the everyday talk and then in the meetings")
    found = []
    for some in (everyday, [row for row in every if row.is_meeting]):
        fit(some, "trees")
        found.append(fit(some, "trees", "dialogue", leaning=leaning))
    return Pooling(everyday=found[0], with_vlm=with_vlm, meeting=found[1])


def main() -> None:
    for_wearer, waits = rows(held_out())
    whom = pooling("For the wearer", for_wearer, EVERYDAY_LEANING)
    # In meetings the words tell whether a turn waits, and next to nothing of whom it is for.
    whom = whom.model_copy(update={"meeting": Weights(bias=MEETING_LEANING)})
    poolings = Poolings(for_wearer=whom, waits=pooling("Waits", waits))
    (FOLDER / "pooling.json").write_text(poolings.model_dump_json() + "\n")


if __name__ == "__main__":
    main()
