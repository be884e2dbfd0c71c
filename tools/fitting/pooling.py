"""Fits the weights that pool the cue model's trees with the referent model's answer.

    python -m tools.fitting.pooling

Run it after `tools.fitting.cue`. It uses takes that neither the adapter nor those trees had seen.
"""

import pickle

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from tools.fitting.adapter import is_held_out
from tools.fitting.cue import LEFT_OUT, worth
from tools.fitting.playing import play

from sidecue_models.cue.model import Pooling, referent_odds
from sidecue_models.fitted import FOLDER
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings


def main() -> None:
    referent, rows, answers, weights = Referent.for_listening(ModelSettings()), [], [], []
    for take, odds in pickle.loads(LEFT_OUT.read_bytes()):
        if is_held_out(take) and take.number == 0:
            played = play(take, referent)
            for turn, (trees, _), (right, asks) in zip(
                played.turns, odds, played.answers, strict=True
            ):
                if (case := turn.assessment).answer and turn.speaker != 0:
                    rows.append([trees, *referent_odds(case.answer)])
                    answers.append(right)
                    weights.append(worth(take, case.features, right and asks))
    values = np.array(rows)
    for name, columns in (("The trees alone", values[:, :1]), ("Pooled", values)):
        model = LogisticRegression().fit(columns, answers, weights)
        loss = log_loss(answers, model.predict_proba(columns), sample_weight=weights)
        print(f"{name}: log loss {loss:.4f}")
    fitted = [*model.coef_[0].round(3), *model.intercept_.round(3)]
    pooling = Pooling(**dict(zip(Pooling.model_fields, fitted, strict=True)))
    (FOLDER / "pooling.json").write_text(pooling.model_dump_json() + "\n")
    print(f"{pooling}, on {len(answers)} cases")


if __name__ == "__main__":
    main()
