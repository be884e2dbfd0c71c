"""What the prompted frames add to the VLM's answer, on filmed scripts that its adapter never read.

    python -m tools.scenes.record everyday
    python -m benchmarks.ablation

The interval comes from resampling whole scripts.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.intervals import interval
from tools.fitting.adapter import filmed, heard, is_held_out, scripts
from tools.scenes.takes import Take

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation.predict import predict
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings

SCRIPTS = 16


def losses(referent: Referent, dialogue: Dialogue) -> list[float]:
    found = predict(referent, [dialogue], Encoder(referent.backbone, Path())).predictions
    return [-each.verdict.vlm[each.answer].item() for each in found if each.answer is not None]


def main() -> None:
    referent, rows = Referent.for_listening(ModelSettings()), []
    for take in [*filter(is_held_out, (Take(path, fps=0) for path in scripts()))][:SCRIPTS]:
        dialogue = heard(take, filmed(take))
        bare = replace(dialogue, samples=tuple(replace(s, pictures=()) for s in dialogue.samples))
        framed, unframed = losses(referent, dialogue), losses(referent, bare)
        rows.append((sum(framed), sum(unframed), len(framed)))
    framed, unframed, turns = np.sum(rows, axis=0)
    low, high = interval([(a - b, count) for a, b, count in rows])
    print(f"The addressee's log loss, on {turns:.0f} turns of {len(rows)} scripts")
    print(f"  {framed / turns:.3f} with frames, and {unframed / turns:.3f} without")
    print(f"  The difference is {low:+.3f} to {high:+.3f}")


if __name__ == "__main__":
    main()
