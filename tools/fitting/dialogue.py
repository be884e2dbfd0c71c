"""Trains the dialogue model from nothing. It resumes after the last whole pass.

    python -m tools.fitting.dialogue

Most of the training is on talk that is in no scene. The last pass adds the scenes' own.
"""

from itertools import pairwise
from random import Random

import numpy as np
import torch
from tools.fitting.passages import Lesson, first_lessons, last_lessons
from tools.scenes import WORK
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.nn.utils.rnn import pad_sequence

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.dialogue_network import Dialogue
from sidecue_models.cue.passage import PassageEncoder
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.referent.loading import fastest_dtype
from sidecue_models.settings import ModelSettings

BATCH, WARM_UP = 128, 0.05
# In each pass, the learning rate falls from one of these to the next.
FIRST_RATES, LAST_RATES = (2.2e-3, 1.67e-3, 1.13e-3), (1.1e-3, 0)
Batch = tuple[torch.Tensor, list[Lesson]]


def batches(found: list[Lesson], encode: PassageEncoder) -> list[Batch]:
    """Passages of like length go together, since padding costs as much as words do."""
    rng = Random(len(found))
    encoded = [(torch.from_numpy(encode(each.passage)), each) for each in found]
    encoded.sort(key=lambda pair: len(pair[0]) + 4 * rng.random())
    made = []
    for first in range(0, len(encoded), BATCH):
        tokens, some = zip(*encoded[first : first + BATCH], strict=True)
        padded = pad_sequence(tokens, batch_first=True)
        made.append((pad(padded, (0, 0, 0, -padded.shape[1] % 2)), some))
    return rng.sample(made, len(made))


def loss_of(network: Dialogue, batch: Batch) -> torch.Tensor:
    tokens, some = batch
    with torch.autocast("cpu", torch.bfloat16, fastest_dtype(tokens.device) == torch.bfloat16):
        outputs = network(tokens).float()
    is_wrong = torch.tensor([[whom not in each.to for whom in ADDRESSEES] for each in some])
    whom = -outputs[:, :-1].log_softmax(1).masked_fill(is_wrong, -torch.inf).logsumexp(1)
    waits, is_known = torch.tensor([(bool(e.waits), e.waits is not None) for e in some]).float().T
    return whom.mean() + binary_cross_entropy_with_logits(outputs[:, -1], waits, is_known)


def train(network: Dialogue, steps: list[Batch], rates: tuple[float, float], title: str) -> None:
    optimiser, losses = torch.optim.AdamW(network.own.values(), weight_decay=0.05), []
    for step, batch in enumerate(steps, start=1):
        share = step / len(steps)
        optimiser.param_groups[0]["lr"] = np.interp(share, (0, WARM_UP, 1), (0, *rates))
        (loss := loss_of(network, batch)).backward()
        torch.nn.utils.clip_grad_norm_(network.own.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 200 == 0:
            print(f"{title}, {step} of {len(steps)}: loss {np.mean(losses[-200:]):.3f}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    settings = ModelSettings()
    with model_folder(settings.text_encoder, settings.cache) as folder:
        network, encode = Dialogue(folder).train(), PassageEncoder(folder)
    for number, rates in enumerate(pairwise(FIRST_RATES), start=1):
        if not (start := WORK / f"dialogue-pass-{number}.safetensors").exists():
            train(network, batches(first_lessons(number), encode), rates, f"Pass {number}")
            network.save(start)
        network.restore(start)
    train(network, batches(last_lessons(), encode), LAST_RATES, "Last pass")
    network.save(FOLDER / "dialogue.safetensors")


if __name__ == "__main__":
    main()
