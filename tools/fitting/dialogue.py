"""Trains the dialogue model from nothing. It resumes after the last whole pass.

python -m tools.fitting.dialogue
"""

from random import Random

import numpy as np
import torch
from tools.fitting.passages import Lesson, lessons
from tools.scenes import WORK
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.nn.utils.rnn import pad_sequence

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.dialogue_network import Dialogue
from sidecue_models.cue.passage import PassageEncoder
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.settings import ModelSettings

PASSES, BATCH, LEARNING_RATE, WARM_UP = 4, 32, 1.2e-3, 0.03
CHECKPOINT = WORK / "dialogue.pt"
Batch = tuple[torch.Tensor, list[Lesson]]


def batches(found: list[Lesson], encode: PassageEncoder, rng: Random) -> list[Batch]:
    """Passages of like length go together, since padding costs as much as words do."""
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
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network(tokens).float()
    is_wrong = torch.tensor([[whom not in each.to for whom in ADDRESSEES] for each in some])
    whom = -outputs[:, :-1].log_softmax(1).masked_fill(is_wrong, -torch.inf).logsumexp(1)
    waits, is_known = torch.tensor([(bool(e.waits), e.waits is not None) for e in some]).float().T
    return whom.mean() + binary_cross_entropy_with_logits(outputs[:, -1], waits, is_known)


def main() -> None:
    torch.manual_seed(0)
    settings = ModelSettings()
    with model_folder(settings.text_encoder, settings.cache) as folder:
        network, encode = Dialogue(folder), PassageEncoder(folder)
    optimiser, done = torch.optim.AdamW(network.own.values(), weight_decay=0.05), 0
    if CHECKPOINT.exists():
        done, weights, state = torch.load(CHECKPOINT)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(state)
    for number in range(done, PASSES):
        steps, losses = batches(lessons(number), encode, Random(number)), []
        for step, batch in enumerate(steps, start=1):
            share = (number + step / len(steps)) / PASSES
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(share / WARM_UP, 1 - share)
            (loss := loss_of(network, batch)).backward()
            torch.nn.utils.clip_grad_norm_(network.own.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if step % 200 == 0:
                recent = np.mean(losses[-200:])
                print(f"Pass {number + 1}, {step} of {len(steps)}: loss {recent:.3f}", flush=True)
        torch.save((number + 1, network.own, optimiser.state_dict()), CHECKPOINT)
    network.save(FOLDER / "dialogue.safetensors")


if __name__ == "__main__":
    main()
