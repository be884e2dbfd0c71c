"""The referent model as a whole, and the files that it adds to a peft adapter's folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import torch
from pydantic import BaseModel
from safetensors.torch import load_file, save_file

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.classifier import Classifier, Pool, Purpose
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.style import Style
from sidecue_models.settings import BACKBONES, SHIPPED_ADAPTER, ModelSettings

CARD, CLASSIFIERS = "sidecue.json", "signals.safetensors"


class _Card(BaseModel):
    version: Literal[1] = 1  # of the prompt and the signals
    style: Style = Style()
    pools: dict[Purpose, Pool] = {}


@dataclass(frozen=True)
class Referent:
    """A task without a classifier is answered by the VLM alone."""

    backbone: Backbone
    style: Style = field(default_factory=Style)
    classifiers: Mapping[Purpose, Classifier] = field(default_factory=dict)
    pools: Mapping[Purpose, Pool] = field(default_factory=dict)

    @classmethod
    def load(
        cls, settings: ModelSettings, dtype: torch.dtype | None = None, live: bool = False
    ) -> "Referent":
        if settings.adapter.lower() == "none":
            return cls(load_backbone(settings, None, dtype, live))
        if settings.adapter == SHIPPED_ADAPTER and settings.backbone in (
            BACKBONES["qwen"],
            BACKBONES["llama"],
        ):
            raise ModelError(
                f"The shipped adapter does not fit {settings.backbone}. Train one with "
                "`sidecue train --backbone`, and give its folder as --adapter."
            )
        with (
            loading(f"the adapter {settings.adapter}", "SIDECUE_ADAPTER"),
            model_folder(settings.adapter, settings.cache) as folder,
        ):
            path = folder / CARD
            card = _Card.model_validate_json(path.read_bytes()) if path.exists() else _Card()
            weights = load_file(folder / CLASSIFIERS) if card.pools else {}
            classifiers = {task: _classifier(weights, task) for task in card.pools}
            backbone = load_backbone(settings, folder, dtype, live)
        return cls(backbone, card.style, classifiers, card.pools)

    def save(self, folder: Path) -> None:
        """All but the adapter itself, which peft writes."""
        weights = {
            f"{task}.{name}": weight
            for task, classifier in self.classifiers.items()
            for name, weight in classifier.state_dict().items()
        }
        save_file(weights, folder / CLASSIFIERS)
        card = _Card(style=self.style, pools=dict(self.pools))
        (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _classifier(weights: Mapping[str, torch.Tensor], task: Purpose) -> Classifier:
    classifier = Classifier(signals=weights[f"{task}.first"].shape[1] - 1)
    classifier.load_state_dict(
        {name: weights[f"{task}.{name}"] for name in classifier.state_dict()}
    )
    return classifier.eval()
