"""Fits the LoRA adapter."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import (
    LoraConfig,
    PeftModel,
    get_peft_model,
    get_peft_model_state_dict,
    set_peft_model_state_dict,
)
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from sidecue_models.errors import DataError
from sidecue_models.files.cache import loading
from sidecue_models.referent.backbone import Backbone, among
from sidecue_models.training.samples import Dialogue, answer_index

RANK = 16
PACKS_PER_STEP = 2
CHECKPOINT_STEPS = 20
ADAPTED = r".*text_model.*\.[qkvo]_proj"  # the vision encoder is frozen, so frames are encoded once


@dataclass(frozen=True)
class Recipe:
    passes: int = 3
    seed: int = 0
    learning_rate: float = 8e-4
    start_from: Path | None = None  # an adapter to go on training


def losses(backbone: Backbone, pack: Dialogue) -> list[torch.Tensor]:
    """The cross-entropy of each labelled turn, over its listeners and the group."""
    found = []
    logits = backbone.read([sample.line for sample in pack.samples])
    for sample, row in zip(pack.samples, logits, strict=True):
        listeners = pack.listeners(sample)
        if (answer := answer_index(sample, listeners)) is not None:
            found.append(-among(row, listeners)[answer])
    return found


def fit(
    backbone: Backbone,
    base: str,
    packs: Sequence[Dialogue],
    out: Path,
    checkpoint: Path,
    recipe: Recipe,
) -> None:
    """Write a peft adapter for the model named `base`. A second call resumes the first."""
    if not packs:
        raise DataError("No turn in the training data has an addressee.")
    torch.manual_seed(recipe.seed)
    if recipe.start_from:
        with loading(f"the adapter {recipe.start_from}", "--start-from"):
            model = PeftModel.from_pretrained(backbone.model, recipe.start_from, is_trainable=True)
    else:
        config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=ADAPTED)
        model = get_peft_model(backbone.model, config)
    model.active_peft_config.base_model_name_or_path = (
        base  # not the folder that it was loaded from
    )
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    steps = -(-len(packs) // PACKS_PER_STEP)
    optimiser = torch.optim.AdamW(weights, recipe.learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 25, steps)
    words = "".join(sample.line.words for pack in packs for sample in pack.samples)
    run, done = hashlib.sha256(f"{base}{recipe}{words}".encode()).hexdigest(), 0
    if checkpoint.exists() and (state := torch.load(checkpoint))["run"] == run:
        set_peft_model_state_dict(model, state["adapter"])
        optimiser.load_state_dict(state["optimiser"])
        schedule.load_state_dict(state["schedule"])
        done = state["done"]

    progress = tqdm(
        range(done, steps), "Training", steps, initial=done, unit="step", smoothing=0.02
    )
    recent: list[float] = []
    for step in progress:
        batch = packs[step * PACKS_PER_STEP : (step + 1) * PACKS_PER_STEP]
        with torch.autocast("cpu", enabled=backbone.model.dtype == torch.bfloat16):
            found = [loss for pack in batch for loss in losses(backbone, pack)]
        if found:
            loss = torch.stack(found).mean()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            recent = [*recent[-49:], loss.item()]
            progress.set_postfix(loss=f"{sum(recent) / len(recent):.3f}", refresh=False)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {
                "run": run,
                "done": step + 1,
                "adapter": get_peft_model_state_dict(model, save_embedding_layers=False),
                "optimiser": optimiser.state_dict(),
                "schedule": schedule.state_dict(),
            }
            torch.save(state, draft := checkpoint.with_suffix(".draft"))
            draft.replace(checkpoint)
    model.save_pretrained(str(out), save_embedding_layers=False)
    (out / "README.md").unlink(missing_ok=True)  # peft's empty template of a model card
