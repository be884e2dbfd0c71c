"""A whole training run, from dialogues to an adapter's folder."""

import gc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation.predict import Prediction, predict
from sidecue_models.files.cache import loading
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.model import Fitted, Referent
from sidecue_models.referent.pooling import Pool
from sidecue_models.settings import ModelSettings
from sidecue_models.training.augmentation import with_quiet_wearers
from sidecue_models.training.combine import FEWEST_LABELS, fit_classifiers, fit_pool
from sidecue_models.training.comparison import Comparison, split
from sidecue_models.training.fit import fit
from sidecue_models.training.packs import plan
from sidecue_models.training.recipe import Recipe


def train(
    settings: ModelSettings,
    dialogues: Sequence[Dialogue],
    held_out: Sequence[Dialogue],
    out: Path,
    recipe: Recipe,
    for_vlm: Sequence[Dialogue] = (),
) -> Comparison | None:
    """Work in progress is kept in `out`/work. Without `held_out`, the two models weigh the same.

    A run that starts from an adapter keeps whatever of it the data is too little to fit again, and
    is compared with it. If nothing is held out for that, it holds out a fifth. The classifiers are
    not fitted on the further dialogues `for_vlm`.
    """
    earlier, before, frames = Fitted(), [], out / "work" / "frames"
    if recipe.start_from:
        with loading(f"the adapter {recipe.start_from}", "--start-from"):
            earlier = Fitted.read(recipe.start_from)
        if not held_out:
            dialogues, held_out = split(dialogues)
        if held_out:
            before = _answers(_loaded(settings, recipe.start_from, earlier), held_out, frames)
    packs = plan([*dialogues, *for_vlm], recipe)
    fit(_backbone(settings, None), settings.backbone, packs, out, recipe)
    taught = {trait for pack in packs for s in pack.dialogue.samples for trait, _ in s.traits}
    traits = tuple(sorted({*earlier.traits, *taught}))
    classifiers = {}
    if recipe.classifiers:
        refitted = fit_classifiers(dialogues, recipe, earlier.classifiers)
        classifiers = {**earlier.classifiers, **{task: c.frozen() for task, c in refitted.items()}}
    pools = {task: earlier.pools.get(task, Pool()) for task in classifiers}
    referent = _loaded(settings, out, Fitted(recipe.style, classifiers, pools, traits))
    after = _answers(referent, held_out, frames) if held_out and (classifiers or before) else []
    for task in classifiers.keys() - {"quiet"}:
        found = [prediction for prediction in after if prediction.task == task]
        if task not in earlier.pools or len(found) >= FEWEST_LABELS:
            pools = pools | {task: fit_pool(found)}
    if held_out and "quiet" in classifiers.keys() - earlier.pools.keys():
        encoder = Encoder(referent.backbone, frames)
        pools = pools | {"quiet": fit_quiet_pool(referent, held_out, encoder, recipe.seed)}
    replace(referent, pools=pools).save(out)
    return Comparison.of(before, after)  # from before the pools saw these turns


def _backbone(settings: ModelSettings, adapter: Path | None) -> Backbone:
    """The last copy's parts refer to each other, so only a collection frees its memory."""
    gc.collect()
    return load_backbone(settings, adapter, is_training=True)


def _loaded(settings: ModelSettings, adapter: Path, fitted: Fitted) -> Referent:
    return Referent(_backbone(settings, adapter), **vars(fitted))


def _answers(referent: Referent, dialogues: Sequence[Dialogue], frames: Path) -> list[Prediction]:
    return predict(referent, dialogues, Encoder(referent.backbone, frames)).predictions


def fit_quiet_pool(
    referent: Referent, held_out: Sequence[Dialogue], encoder: Encoder, seed: int
) -> Pool:
    quiet = replace(referent, classifiers={"sti": referent.classifiers["quiet"]})
    tellings = with_quiet_wearers(held_out, 2, seed)
    return fit_pool([p for p in predict(quiet, tellings, encoder).predictions if p.task == "sti"])
