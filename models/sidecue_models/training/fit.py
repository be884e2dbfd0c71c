"""Fits the LoRA adapter."""

import hashlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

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

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.errors import DataError
from sidecue_models.files.cache import loading
from sidecue_models.referent.backbone import Backbone
from sidecue_models.training.loss import losses
from sidecue_models.training.packs import Pack
from sidecue_models.training.recipe import Recipe

CHECKPOINT_STEPS = 20
LORA_ALPHA = 16


def fit(backbone: Backbone, base: str, packs: Sequence[Pack], out: Path, recipe: Recipe) -> None:
    """Write a peft adapter for the model named `base`. A second call resumes the first."""
    if not packs:
        raise DataError("No turn in the training data has a label.")
    model = _adapted(backbone, recipe)
    model.active_peft_config.base_model_name_or_path = base  # not the folder that it came from
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    size = recipe.packs_per_step
    steps = -(-len(packs) // size)
    optimiser = torch.optim.AdamW(weights, recipe.learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 25, steps)
    words = "".join(sample.line.words for pack in packs for sample in pack.dialogue.samples)
    run, done = hashlib.sha256(f"{base}{recipe}{words}".encode()).hexdigest(), 0
    (checkpoint := out / "work" / "checkpoint.pt").parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists() and (state := torch.load(checkpoint))["run"] == run:
        set_peft_model_state_dict(model, state["adapter"])
        optimiser.load_state_dict(state["optimiser"])
        schedule.load_state_dict(state["schedule"])
        done = state["done"]

    encoder, recent = Encoder(backbone, out / "work" / "frames"), deque[float](maxlen=100)
    progress = tqdm(range(done, steps), "Training", steps, initial=done, smoothing=0.02)
    for step in progress:
        torch.manual_seed(recipe.seed + step)  # so that dropout is the same after a resume
        recent += _learn(backbone, encoder, packs[step * size : (step + 1) * size], recipe)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress.set_postfix(loss=f"{fmean(recent or [0]):.3f}", refresh=False)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {
                "run": run,
                "done": step + 1,
                "adapter": get_peft_model_state_dict(model, save_embedding_layers=False),
                "optimiser": optimiser.state_dict(),
                "schedule": schedule.state_dict(),
            }
            save_checkpoint(state, checkpoint)
    model.eval().save_pretrained(str(out), save_embedding_layers=False)
    (out / "README.md").unlink(missing_ok=True)  # peft's empty template of a model card


def save_checkpoint(state: object, path: Path) -> None:
    """A run that is stopped while it saves keeps its last checkpoint."""
    torch.save(state, draft := path.with_suffix(".draft"))
    draft.replace(path)


def _adapted(backbone: Backbone, recipe: Recipe) -> Any:
    """The vision encoder stays frozen, so a frame is encoded once."""
    torch.manual_seed(recipe.seed)
    if recipe.start_from:
        with loading(f"the adapter {recipe.start_from}", "--start-from"):
            model = PeftModel.from_pretrained(backbone.model, recipe.start_from, is_trainable=True)
    else:
        config = LoraConfig(
            r=recipe.rank,
            lora_alpha=LORA_ALPHA,
            lora_dropout=recipe.dropout,
            target_modules=rf".*{backbone.LANGUAGE_MODEL}.*\.([{recipe.projections}]|qkv)_proj",
        )
        model = get_peft_model(backbone.model, config)
    if backbone.model.device.type == "cuda":  # or a large model's activations do not fit
        model.gradient_checkpointing_enable({"use_reentrant": False})
    backbone.language.train()
    return model


def _learn(
    backbone: Backbone, encoder: Encoder, batch: Sequence[Pack], recipe: Recipe
) -> list[float]:
    """Add the batch's gradient, a pack at a time. Gives each pack's mean loss on its answers."""
    labels = sum(bool(s.to) + len(s.asked) for pack in batch for s in pack.dialogue.samples)
    turns, means = sum(len(pack.dialogue.samples) for pack in batch), []
    for pack in batch:
        lines = [encoder.line(sample) for sample in pack.dialogue.samples]
        model = backbone.model
        with torch.autocast(model.device.type, torch.bfloat16, model.dtype == torch.bfloat16):
            found = losses(backbone, pack, lines)
        total = []
        if found.answers:
            loss = torch.stack(found.answers).mean()
            means.append(loss.item())
            if found.forecast:
                loss = loss + recipe.forecast_weight * torch.stack(found.forecast).mean()
            total.append(loss * len(found.answers) / labels)
        if found.traits:
            total.append(torch.stack(found.traits).sum() / turns)
        if total:
            torch.autograd.backward(torch.stack(total).sum())
    return means
