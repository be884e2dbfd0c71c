"""Trains the dialogue model from nothing. It resumes if it is stopped.

python -m tools.fitting.dialogue
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from peft.helpers import disable_input_dtype_casting
from tools.fitting.passages import Lesson, Talk, talks
from tools.scenes import WORK
from torch.nn.functional import binary_cross_entropy_with_logits

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.dialogue_network import Dialogue
from sidecue_models.cue.passage_tokens import Column, PassageEncoder, Tokens
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.people.players import WEARER
from sidecue_models.referent.loading import fastest_dtype
from sidecue_models.settings import ModelSettings

PASSES, RATE, SAVED_EVERY = 4, 6e-4, 200
SCHEDULE = (0, 0.015, 0.3, 1), (0, 1, 1, 0)  # the shares of the training, and of its rate at each
LONGEST, BATCH_TOKENS = 256, 832
# Only a question to the wearer must be caught, and their own lines are never cued.
OF_REMARK, OF_OWN_LINE = 0.6, 0.15
OF_WAITING = 0.4  # the weight of whether a line waits, against whom it is for


class Part(NamedTuple):
    tokens: Tokens
    lessons: list[Lesson]


def parts(talk: Talk, encode: PassageEncoder, rng: Random) -> Iterator[Part]:
    """A long talk is cut into even parts, at other places in each pass."""
    ends = np.cumsum([len(encode.words(lesson.line)) for lesson in talk])
    count = -(-ends[-1] // LONGEST)
    shares = [(n + rng.uniform(-0.15, 0.15)) / count for n in range(1, count)]
    for some in np.split(np.arange(len(talk)), np.searchsorted(ends, ends[-1] * np.array(shares))):
        lessons = [talk[at] for at in some]
        yield Part(encode([lesson.line for lesson in lessons]), lessons)


def batches(found: list[Talk], encode: PassageEncoder, rng: Random) -> list[list[Part]]:
    """Parts of like length go together, since padding costs as much as words do."""
    every = [part for talk in found if talk for part in parts(talk, encode, rng)]
    made: list[list[Part]] = [[]]
    for part in sorted(every, key=lambda part: len(part.tokens) + 4 * rng.random()):
        if (len(made[-1]) + 1) * len(part.tokens) > BATCH_TOKENS:
            made.append([])
        made[-1].append(part)
    return rng.sample(made, len(made))


def weight_of(lesson: Lesson) -> float:
    return OF_OWN_LINE if lesson.line.speaker == WEARER else 1 if lesson.waits else OF_REMARK


def loss_of(network: Dialogue, batch: list[Part]) -> torch.Tensor:
    longest = max(len(part.tokens) for part in batch)
    tokens = np.zeros((len(batch), longest + -longest % 4, len(Column)), np.int64)
    tokens[..., Column.LINE] = longest  # the padding is a last line, which no other reads
    ends = []
    for row, part in enumerate(batch):
        tokens[row, : len(part.tokens)] = part.tokens
        ends += [(row, at + 1) for at in np.flatnonzero(np.diff(part.tokens[:, Column.LINE]))]
    is_quick = fastest_dtype(torch.device("cpu")) == torch.bfloat16
    with torch.autocast("cpu", torch.bfloat16, is_quick), disable_input_dtype_casting(network):
        outputs = network(torch.from_numpy(tokens))[0].float()[tuple(zip(*ends, strict=True))]
    some = [lesson for part in batch for lesson in part.lessons]
    is_wrong = torch.tensor([[whom not in each.to for whom in ADDRESSEES] for each in some])
    whom = -outputs[:, :-1].log_softmax(1).masked_fill(is_wrong, -torch.inf).logsumexp(1)
    waits, is_known = torch.tensor([(bool(e.waits), e.waits is not None) for e in some]).float().T
    waiting = binary_cross_entropy_with_logits(outputs[:, -1], waits, is_known)
    return (whom * torch.tensor([*map(weight_of, some)])).mean() + OF_WAITING * waiting


def train(network: Dialogue, steps: list[list[Part]], checkpoint: Path) -> None:
    optimiser = torch.optim.AdamW(network.own.values(), weight_decay=0.01, fused=True)
    done, losses = 0, []
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(state)
    for step, batch in enumerate(steps[done:], start=done + 1):
        optimiser.param_groups[0]["lr"] = RATE * float(np.interp(step / len(steps), *SCHEDULE))
        (loss := loss_of(network, batch)).backward()
        torch.nn.utils.clip_grad_norm_(network.own.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % SAVED_EVERY == 0:
            print(f"{step} of {len(steps)}: loss {np.mean(losses[-SAVED_EVERY:]):.3f}", flush=True)
            draft = checkpoint.with_suffix(".draft")
            torch.save((step, network.own, optimiser.state_dict()), draft)
            draft.replace(checkpoint)


def main() -> None:
    torch.manual_seed(0)
    settings, rng = ModelSettings(), Random(0)
    with model_folder(settings.text_encoder, settings.cache) as folder:
        network, encode = Dialogue(folder).train(), PassageEncoder(folder)
    for layer in network.modules():  # or the frozen weights would be converted at every step
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.to(fastest_dtype(layer.weight.device))
    steps = [batch for _ in range(PASSES) for batch in batches(talks(rng), encode, rng)]
    train(network, steps, WORK / "dialogue.checkpoint")
    network.save(FOLDER / "dialogue.safetensors")


if __name__ == "__main__":
    main()
