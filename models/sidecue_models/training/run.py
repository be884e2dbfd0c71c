"""A whole training run, from dialogues to an adapter's folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation.predict import predict
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.model import Referent
from sidecue_models.referent.pooling import Pool
from sidecue_models.settings import ModelSettings
from sidecue_models.training.combine import fit_classifiers, fit_pool
from sidecue_models.training.fit import fit
from sidecue_models.training.packs import plan
from sidecue_models.training.recipe import Recipe
from sidecue_models.training.retelling import with_quiet_wearers


def train(
    settings: ModelSettings,
    dialogues: Sequence[Dialogue],
    held_out: Sequence[Dialogue],
    out: Path,
    recipe: Recipe,
) -> None:
    """Work in progress is kept in `out`/work. Without `held_out`, the two models weigh the same."""
    fit(load_backbone(settings), settings.backbone, plan(dialogues, recipe), out, recipe)
    classifiers = fit_classifiers(dialogues, recipe) if recipe.classifiers else {}
    pools = dict.fromkeys(classifiers, Pool())
    referent = Referent(load_backbone(settings, out), recipe.style, classifiers, pools)
    if classifiers and held_out:
        encoder = Encoder(referent.backbone, out / "work" / "frames")
        predictions = predict(referent, held_out, encoder).predictions
        pools = {task: fit_pool([p for p in predictions if p.task == task]) for task in pools}
        if "quiet" in classifiers:
            pools["quiet"] = fit_quiet_pool(referent, held_out, encoder, recipe.seed)
    replace(referent, pools=pools).save(out)


def fit_quiet_pool(
    referent: Referent, held_out: Sequence[Dialogue], encoder: Encoder, seed: int
) -> Pool:
    quiet = replace(referent, classifiers={"sti": referent.classifiers["quiet"]})
    tellings = with_quiet_wearers(held_out, 2, seed)
    return fit_pool([p for p in predict(quiet, tellings, encoder).predictions if p.task == "sti"])
