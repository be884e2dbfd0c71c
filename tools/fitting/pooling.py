"""Fits the weights that pool the cue model's trees with the VLM's answers.

    python -m tools.fitting.pooling

Run it after `tools.fitting.cue`. It uses takes that neither the adapter nor those trees had seen.
"""

import pickle
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from tools.fitting.adapter import is_held_out
from tools.fitting.cue import LEFT_OUT, worth
from tools.fitting.playing import Played, play

from sidecue_models.cue.model import Mixture, Pooling, Poolings, vlm_odds
from sidecue_models.fitted import FOLDER
from sidecue_models.people.players import WEARER
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings

Row = tuple[float, float, bool, float]  # the trees' log odds, the VLM's, the truth and a weight


def held_out() -> Iterator[tuple[Played, np.ndarray]]:
    """Each with the trees' (turn, 2) log odds."""
    referent = Referent.for_listening(ModelSettings())
    for take, odds in pickle.loads(LEFT_OUT.read_bytes()):
        if is_held_out(take) and take.number in ((0,) if take.is_meeting else (0, 2)):
            yield play(take, referent), odds


def fit(title: str, rows: list[Row]) -> Pooling:
    *odds, answers, weights = np.transpose(rows)
    values = np.transpose(odds)
    print(f"{title}, on {len(rows)} cases")
    for name, columns in (("The trees alone", values[:, :1]), ("Pooled", values)):
        model = LogisticRegression().fit(columns, answers, weights)
        loss = log_loss(answers, model.predict_proba(columns), sample_weight=weights)
        print(f"  {name}: log loss {loss:.4f}")
    trees, vlm, bias = np.append(model.coef_, model.intercept_).round(3)
    return Pooling(trees=trees, vlm=vlm, bias=bias)


def main() -> None:
    mixture, for_wearer, waits = Mixture.load(FOLDER), [], []
    for played, odds in held_out():
        for turn, trees, (right, asks) in zip(played.turns, odds, played.answers, strict=True):
            if (answer := turn.assessment.answer) and turn.speaker != WEARER:
                features = turn.assessment.features
                vlm = vlm_odds(answer, mixture.share([features])[0])
                weight = worth(played.take, features, right and asks)
                for_wearer.append((trees[0], vlm, right, weight))
                if right:
                    waits.append((trees[1], answer.traits["waits"], asks, 1))
    pooling = Poolings(for_wearer=fit("For the wearer", for_wearer), waits=fit("Waits", waits))
    (FOLDER / "pooling.json").write_text(pooling.model_dump_json() + "\n")


if __name__ == "__main__":
    main()
