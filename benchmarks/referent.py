"""Compare the referent model as it serves with the same model in float32: answers and time.

python benchmarks/referent.py ../shared/data/ami IS1008a [--turns 100]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
import torch

from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.pictures import Encoder
from sidecue_models.evaluation.predict import predict
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ami", type=Path)
    parser.add_argument("meeting")
    parser.add_argument("--turns", type=int, default=100)
    options = parser.parse_args()
    torch.set_num_threads(1)
    meeting, settings = read_meeting(options.ami, options.meeting), ModelSettings(device="cpu")
    meeting, answers = replace(meeting, samples=meeting.samples[: options.turns]), []
    for name, referent in (
        ("float32 on ONNX Runtime", Referent.load(settings, live=True)),
        ("as it serves", Referent.for_listening(settings)),
    ):
        began = process_time()
        found = predict(referent, [meeting], Encoder(referent.backbone, Path())).predictions
        print(f"{name}: {1000 * (process_time() - began) / options.turns:.0f} ms a turn")
        answers.append(np.array([each.verdict.pooled.exp().tolist() for each in found]))
    change = np.abs(answers[0] - answers[1]).max(axis=1)
    same = (answers[0].argmax(axis=1) == answers[1].argmax(axis=1)).sum()
    print(f"The same answer for {same} of {len(change)} turns.")
    print(
        f"The largest change in a turn's chances: mean {change.mean():.3f}, most {change.max():.3f}"
    )


if __name__ == "__main__":
    main()
