"""Trains the segmenter's adapter from nothing, in six minutes on an NVIDIA H100.

python -m tools.mixtures.material
python -m tools.mixtures.train models/sidecue_models/fitted/segmenter.safetensors
"""

import sys
from collections.abc import Iterator
from copy import deepcopy
from itertools import permutations
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from tools.mixtures import MATERIAL
from tools.mixtures.mixing import Batch, Mixing
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from sidecue_models.hearing.segmentation import LANES, WINDOW_FRAMES
from sidecue_models.hearing.segmentation_network import Segmentation

ROUNDS, STEPS, BATCH, WORKERS = 72, 50, 384, 14
SHARES, RATES = (0, 0.04, 0.5, 1), (0, 2.5e-3, 2e-3, 0)  # the learning rate through the training
# The pretrained recurrent weights are so large that training can diverge for good. So they learn
# more slowly, and a round whose loss is this many times the last one's is undone.
RECURRENT_RATE, DIVERGED = 0.3, 1.25
ORDERS = [*permutations(range(LANES))]


def loss_of(odds: Tensor, speaking: Tensor) -> Tensor:
    """In whichever order of the speakers fits best. A live session relies on the newest frames, so
    those count for more."""
    weights = 0.6 + 2 * torch.linspace(0, 1, WINDOW_FRAMES, device=odds.device)[:, None] ** 4
    each = odds[:, :, ORDERS].permute(2, 0, 1, 3)  # (order, window, frame, speaker)
    true = speaking.expand_as(each)
    losses = binary_cross_entropy_with_logits(each, true, weights, reduction="none")
    return losses.mean(dim=(2, 3)).amin(dim=0).mean()


def train(network: Segmentation, batches: Iterator[Batch], target: Path) -> None:
    groups = [
        {"params": [each], "pace": RECURRENT_RATE if "weight_hh" in name else 1}
        for name, each in network.named_parameters()
    ]
    optimiser, caution, last = torch.optim.Adam(groups, fused=True), 1.0, np.inf
    for number in range(ROUNDS):
        before, losses = deepcopy((network.state_dict(), optimiser.state_dict())), []
        for step, batch in zip(range(number * STEPS, (number + 1) * STEPS), batches, strict=False):
            rate = caution * float(np.interp(step / (ROUNDS * STEPS), SHARES, RATES))
            for group in optimiser.param_groups:
                group["lr"] = rate * group["pace"]
            (loss := loss_of(network.log_odds(batch.sound[:, None]), batch.speaking)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        print(f"Round {number + 1} of {ROUNDS}: loss {fmean(losses):.3f}", flush=True)
        if (newest := fmean(losses[-10:])) < DIVERGED * last:
            last = newest
            network.save(target)
        else:
            network.load_state_dict(before[0])
            optimiser.load_state_dict(before[1])
            caution /= 2


def main(target: str) -> None:
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    device, material = torch.device("cuda"), np.load(MATERIAL)
    pretrained = {
        name.removeprefix("weights "): torch.from_numpy(material[name]).to(device)
        for name in material
        if name.startswith("weights ")
    }
    batches = Mixing(material, device).batches(BATCH, WORKERS)
    train(Segmentation(pretrained).to(device), batches, Path(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
