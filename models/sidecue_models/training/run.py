"""A whole training run, from dialogues to an adapter's folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.evaluation.predict import predict
from sidecue_models.referent.classifier import Pool
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings
from sidecue_models.training.combine import fit_classifiers, fit_pool
from sidecue_models.training.fit import fit
from sidecue_models.training.packs import plan
from sidecue_models.training.recipe import Recipe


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
    replace(referent, pools=pools).save(out)
