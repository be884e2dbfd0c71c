"""Trains the dialogue model from nothing. It resumes if it is stopped.

python -m tools.fitting.dialogue
"""

from pathlib import Path
from random import Random

import numpy as np
import torch
from tools.fitting.passages import Lesson, lessons
from tools.scenes import WORK
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.nn.utils.rnn import pad_sequence

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.dialogue_network import PADDING, Dialogue
from sidecue_models.cue.passage import PassageEncoder
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.referent.loading import fastest_dtype
from sidecue_models.settings import ModelSettings
from sidecue_models.training.fit import save_checkpoint

BATCH, SAVED_EVERY = 32, 100
# For each pass: its highest learning rate, and the share that it reads of the turns that wait for
# nothing. Those are seldom cued.
PASSES = ((5e-4, 1), (3.5e-4, 0.45))
SCHEDULE = (0, 0.03, 0.3, 1), (0, 1, 1, 0)  # the shares of a pass, and of its rate at each
Batch = tuple[torch.Tensor, list[Lesson]]


def batches(found: list[Lesson], encode: PassageEncoder) -> list[Batch]:
    """Passages of like length go together, since padding costs as much as words do."""
    rng = Random(len(found))
    encoded = [(torch.from_numpy(encode(each.passage)), each) for each in found]
    encoded.sort(key=lambda pair: len(pair[0]) + 4 * rng.random())
    made = []
    for first in range(0, len(encoded), BATCH):
        tokens, some = zip(*encoded[first : first + BATCH], strict=True)
        padded = pad_sequence(tokens, batch_first=True, padding_value=PADDING)
        made.append((pad(padded, (0, 0, 0, -padded.shape[1] % 2), value=PADDING), some))
    return rng.sample(made, len(made))


def loss_of(network: Dialogue, batch: Batch) -> torch.Tensor:
    tokens, some = batch
    with torch.autocast("cpu", torch.bfloat16, fastest_dtype(tokens.device) == torch.bfloat16):
        outputs = network(tokens).float()
    is_wrong = torch.tensor([[whom not in each.to for whom in ADDRESSEES] for each in some])
    whom = -outputs[:, :-1].log_softmax(1).masked_fill(is_wrong, -torch.inf).logsumexp(1)
    waits, is_known = torch.tensor([(bool(e.waits), e.waits is not None) for e in some]).float().T
    return whom.mean() + binary_cross_entropy_with_logits(outputs[:, -1], waits, is_known)


def train(network: Dialogue, steps: list[Batch], rate: float, checkpoint: Path) -> None:
    optimiser = torch.optim.AdamW(network.own.values(), weight_decay=0.01)
    done, losses = 0, []
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(state)
    for step, batch in enumerate(steps[done:], start=done + 1):
        optimiser.param_groups[0]["lr"] = rate * float(np.interp(step / len(steps), *SCHEDULE))
        (loss := loss_of(network, batch)).backward()
        torch.nn.utils.clip_grad_norm_(network.own.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % SAVED_EVERY == 0:
            print(f"{step} of {len(steps)}: loss {np.mean(losses[-SAVED_EVERY:]):.3f}", flush=True)
            save_checkpoint((step, network.own, optimiser.state_dict()), checkpoint)


def main() -> None:
    torch.manual_seed(0)
    settings = ModelSettings()
    with model_folder(settings.text_encoder, settings.cache) as folder:
        network, encode = Dialogue(folder).train(), PassageEncoder(folder)
    for layer in network.modules():  # or the frozen weights would be converted at every step
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.to(fastest_dtype(layer.weight.device))
    for number, (rate, share) in enumerate(PASSES, start=1):
        if not (done := WORK / f"dialogue-{number}.safetensors").exists():
            rng = Random(number)
            read = [each for each in lessons(rng) if each.waits or rng.random() < share]
            train(network, batches(read, encode), rate, done.with_suffix(".checkpoint"))
            network.save(done)
        network.restore(done)
    network.save(FOLDER / "dialogue.safetensors")


if __name__ == "__main__":
    main()
