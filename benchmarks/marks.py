"""Whether fitting a wearer's own threshold to their marks helps, on simulated wearers.

    uv run benchmarks/marks.py

No sound or model is involved. Each turn is drawn with the chance that the cue model gives it, and
is for the wearer with that chance shifted by the wearer's bias. The policy's threshold decides on
each cue, without its cooldowns, and the marks go to the code that a session uses.

The cost is the one that the thresholds imply: at a threshold of 0.4, a wrong cue costs 0.4 and a
missed one 0.6. The fitted threshold is scored on new turns, by their expected cost.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sidecue_accessibility.heard import Assessed
from sidecue_accessibility.marks import Marks
from sidecue_accessibility.policy import CuePolicy
from sidecue_accessibility.settings import WearerSettings

WEARERS, TURNS, NEW_TURNS = 30, 900, 5000
TURN_SECONDS = 4.0  # so the marks are those of an hour's talk
SLIPS = 0.05  # the share of verdicts that are the wrong way round
BIASES = {"overrates": -1.5, "is right about": 0.0, "underrates": 1.5}  # in log odds


@dataclass(frozen=True)
class Habit:
    """The shares of right cues, wrong cues and missed turns that the wearer marks."""

    right: float
    wrong: float
    missed: float


HABITS = {
    "marks most": Habit(0.8, 0.8, 0.5),
    "marks a few": Habit(0.2, 0.2, 0.1),
    "marks only faults": Habit(0.0, 0.8, 0.5),
    "marks only wrong cues": Habit(0.0, 0.8, 0.0),
}


def turns(count: int, random: np.random.Generator) -> list[Assessed]:
    chances, waits = expit(random.normal(-2, 2.2, count)), random.choice((0.05, 0.95), count)
    starts = TURN_SECONDS * np.arange(count)
    return [
        Assessed("Player1", "", start, start + 2, 0, chance=chance, waits=wait)
        for start, chance, wait in np.column_stack([starts, chances, waits]).tolist()
    ]


def fitted_shift(bias: float, habit: Habit, random: np.random.Generator) -> float:
    policy, marks = CuePolicy(WearerSettings(learn_from_marks=True)), Marks()
    talk = turns(TURNS, random)
    truths = random.random(TURNS) < expit(logit([turn.chance for turn in talk]) + bias)
    for number, (turn, is_theirs) in enumerate(zip(talk, truths.tolist(), strict=True)):
        settings, cue = policy.settings, str(number) if policy.is_for_wearer(turn) else None
        marks.note(turn, settings, cue)
        if cue and random.random() < (habit.right if is_theirs else habit.wrong):
            shift = marks.judge(cue, is_theirs != (random.random() < SLIPS), settings)
        elif not cue and is_theirs and random.random() < habit.missed:
            shift = marks.miss(turn.end + 1, settings)
        else:
            continue
        policy.settings = settings.model_copy(update={"odds_shift": shift})
    return policy.settings.odds_shift


def figures(talk: np.ndarray, bias: float, shift: float) -> tuple[float, float, float]:
    """The cost of 100 turns, the precision and the recall."""
    odds, thresholds = talk
    truths, is_cued = expit(odds + bias), odds >= logit(thresholds) + shift
    costs = np.where(is_cued, (1 - truths) * thresholds, truths * (1 - thresholds))
    return 100 * costs.mean(), truths[is_cued].mean(), truths[is_cued].sum() / truths.sum()


def main() -> None:
    random = np.random.default_rng(0)
    new = np.transpose([(logit(t.chance), t.threshold) for t in turns(NEW_TURNS, random)])
    for kind, bias in BIASES.items():
        cost, precision, recall = figures(new, bias, 0)
        print(f"The model {kind} this wearer's turns. Unfitted:")
        print(f"  cost {cost:.2f}, precision {precision:.2f}, recall {recall:.2f}")
        for name, habit in HABITS.items():
            shifts = [fitted_shift(bias, habit, random) for _ in range(WEARERS)]
            costs, precisions, recalls = np.transpose([figures(new, bias, s) for s in shifts])
            change = 100 * (costs / cost - 1)
            print(
                f"  {name:<22} shift {np.mean(shifts):+.2f}, cost {change.mean():+.0f}%",
                f"± {2 * change.std(ddof=1) / WEARERS**0.5:.0f},",
                f"lower for {(change < 0).sum()} of {WEARERS},",
                f"precision {precisions.mean():.2f}, recall {recalls.mean():.2f}",
            )


if __name__ == "__main__":
    main()
