"""The dialogue model: whom a turn's words are for, given what was said just before."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from sidecue_models.cue.passage import Passage, PassageEncoder
from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.runtime import OnnxModel
from sidecue_models.settings import ModelSettings

ADDRESSEES = ("wearer", "other", "group", "nobody")


@dataclass(frozen=True)
class Gist:
    """In log odds."""

    for_wearer: float
    waits: float  # for a reply or an action


class DialogueModel:
    def __init__(self, settings: ModelSettings, weights: Path) -> None:
        name, cache = settings.text_encoder, settings.cache
        with (
            loading(f"the text encoder {name}", "SIDECUE_TEXT_ENCODER"),
            model_folder(name, cache) as folder,
        ):
            self._encode = PassageEncoder(folder)
            export = partial(_export, folder, weights)
            self._model = OnnxModel.exported(str(weights), cache, export, variant=name)

    def __call__(self, passage: Passage) -> Gist:
        wearer, *others, waits = self._model(self._encode(passage)[None])[0].tolist()
        return Gist(wearer - float(np.logaddexp.reduce(others)), waits)


def _export(encoder: Path, weights: Path, folder: Path) -> Path:
    from sidecue_models.cue.dialogue_network import export_dialogue

    return export_dialogue(encoder, weights, folder)
