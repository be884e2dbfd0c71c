"""Whether further training helped, on turns that it did not learn from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation.predict import Prediction

HELD_OUT_ONE_IN = 5
CONTEXT_TURNS = 10  # read before the first held-out turn, without their labels


def split(dialogues: Sequence[Dialogue]) -> tuple[list[Dialogue], list[Dialogue]]:
    """To learn from, and held out: every fifth dialogue or, of fewer, the last fifth of each."""
    if len(dialogues) >= HELD_OUT_ONE_IN:
        kept = [each for i, each in enumerate(dialogues, 1) if i % HELD_OUT_ONE_IN]
        return kept, list(dialogues[HELD_OUT_ONE_IN - 1 :: HELD_OUT_ONE_IN])
    kept, held_out = [], []
    for dialogue in dialogues:
        samples = dialogue.samples
        labelled = [i for i, sample in enumerate(samples) if sample.to or sample.asked]
        count = len(labelled) // HELD_OUT_ONE_IN
        at = labelled[-count] if count else len(samples)
        kept.append(replace(dialogue, samples=samples[:at]))
        if count:
            context = (
                replace(s, to=None, asked=(), yous=()) for s in samples[:at][-CONTEXT_TURNS:]
            )
            held_out.append(replace(dialogue, samples=(*context, *samples[at:])))
    return kept, held_out


@dataclass(frozen=True)
class Comparison:
    """Each pair is before and after. The loss is the mean cross-entropy of the true answers."""

    answers: int
    right: tuple[int, int]
    loss: tuple[float, float]
    margin: float  # two standard errors of the change in loss

    @classmethod
    def of(cls, before: Sequence[Prediction], after: Sequence[Prediction]) -> "Comparison | None":
        """None if no turn has a label."""
        old, new = (
            [(p.verdict.pooled, p.answer) for p in each if p.answer is not None]
            for each in (before, after)
        )
        if not old:
            return None
        right = [sum(int(scores.argmax()) == at for scores, at in each) for each in (old, new)]
        first, second = ([-float(scores[at]) for scores, at in each] for each in (old, new))
        changes = [b - a for a, b in zip(first, second, strict=True)]
        margin = 2 * stdev(changes) / math.sqrt(len(old)) if len(old) > 1 else math.inf
        return cls(len(old), (right[0], right[1]), (fmean(first), fmean(second)), margin)

    @property
    def is_worse(self) -> bool:
        return self.loss[1] > self.loss[0]

    def __str__(self) -> str:
        if abs(self.loss[1] - self.loss[0]) > self.margin:
            verdict = "It got worse" if self.is_worse else "It got better"
        else:
            verdict = f"It got {'worse' if self.is_worse else 'no worse'}, but that may be chance"
        return (
            f"Of {self.answers} held-out answers, {self.right[0]} were right before and "
            f"{self.right[1]} are now. Their loss went from {self.loss[0]:.3f} to "
            f"{self.loss[1]:.3f}. {verdict}."
        )
