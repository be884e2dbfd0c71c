"""A whole training run, from files to an adapter."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from sidecue_models.referent.backbone import Backbone
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.settings import ModelSettings
from sidecue_models.training.ami import read_meeting
from sidecue_models.training.fit import Recipe, fit
from sidecue_models.training.packs import plan
from sidecue_models.training.scenes import Pictures, SceneReader, find_scenes


def train(
    settings: ModelSettings,
    scenes: Path,
    pictures: Pictures,
    meetings: Sequence[tuple[Path, str]],
    out: Path,
    recipe: Recipe,
) -> None:
    """`meetings` are AMI's, as (corpus folder, name). Work in progress is kept in `out`/work."""
    videos = find_scenes(scenes)
    acts = [read_meeting(*meeting) for meeting in meetings]
    (work := out / "work").mkdir(parents=True, exist_ok=True)
    backbone = Backbone.load(settings, adapted=False)
    with closing(Detectors(settings)) as detectors:
        reader = SceneReader(detectors, backbone, pictures, work / "scenes")
        dialogues = [reader.read(video) for video in tqdm(videos, "Watching", unit="scene")]
    packs = plan(acts, dialogues, recipe.passes, recipe.seed)
    fit(backbone, settings.backbone, packs, out, work / "checkpoint.pt", recipe)
