"""The referent model as a whole, and the files that it adds to a peft adapter's folder."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.referent.exported import (
    Digests,
    ExportedBackbone,
    can_be_exported,
    exported_folder,
)
from sidecue_models.referent.pooling import LAYERS, FrozenClassifier, Pool, Purpose
from sidecue_models.referent.prompt import Trait
from sidecue_models.referent.sequence import BaseBackbone
from sidecue_models.referent.style import Style
from sidecue_models.settings import BACKBONES, SHIPPED_ADAPTER, ModelSettings

if TYPE_CHECKING:
    import torch

    from sidecue_models.referent.classifier import Classifier

CARD, CLASSIFIERS = "sidecue.json", "signals.safetensors"


class _Card(BaseModel):
    version: Literal[1] = 1  # of the prompt and the signals
    style: Style = Style()
    pools: dict[Purpose, Pool] = {}
    traits: tuple[Trait, ...] = ()  # those that the adapter has learnt


@dataclass(frozen=True)
class Fitted:
    """What an adapter's folder holds beside peft's files."""

    style: Style = field(default_factory=Style)
    classifiers: Mapping[Purpose, FrozenClassifier] = field(default_factory=dict)
    pools: Mapping[Purpose, Pool] = field(default_factory=dict)
    traits: tuple[Trait, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> "Fitted":
        path = folder / CARD
        card = _Card.model_validate_json(path.read_bytes()) if path.exists() else _Card()
        weights = load_file(folder / CLASSIFIERS) if card.pools else {}
        classifiers = {
            task: FrozenClassifier({name: weights[f"{task}.{name}"] for name in LAYERS})
            for task in card.pools
        }
        return cls(card.style, classifiers, card.pools, card.traits)


@dataclass(frozen=True)
class Referent:
    """A task without a classifier is answered by the VLM alone."""

    backbone: BaseBackbone
    style: Style = field(default_factory=Style)
    classifiers: Mapping[Purpose, "Classifier | FrozenClassifier"] = field(default_factory=dict)
    pools: Mapping[Purpose, Pool] = field(default_factory=dict)
    traits: tuple[Trait, ...] = ()
    identity: str = ""  # a digest of the adapter's files, so that a trace's answers stay its own

    @classmethod
    def load(
        cls, settings: ModelSettings, dtype: "torch.dtype | None" = None, live: bool = False
    ) -> "Referent":
        """In PyTorch, for training and evaluation."""
        from sidecue_models.referent.classifier import Classifier
        from sidecue_models.referent.loading import load_backbone

        loaded = cls._load(settings, lambda path, _: load_backbone(settings, path, dtype, live))
        thawed = {task: Classifier.thawed(c.frozen()) for task, c in loaded.classifiers.items()}
        return replace(loaded, classifiers=thawed)

    @classmethod
    def for_listening(cls, settings: ModelSettings) -> "Referent":
        """SmolVLM on a CPU comes from its export, without PyTorch. Any other is as from `load`."""

        def backbone(adapter: Path | None, digests: Digests) -> BaseBackbone:
            with (
                loading(f"the vision-language model {settings.backbone}", "SIDECUE_BACKBONE"),
                model_folder(settings.backbone, settings.cache) as folder,
            ):
                if can_be_exported(folder, settings):
                    return ExportedBackbone(exported_folder(folder, adapter, digests, settings))
            import torch

            from sidecue_models.referent.loading import load_backbone

            torch.set_num_threads(1)  # two threads on a busy machine are five times slower than one
            return load_backbone(settings, adapter)

        return cls._load(settings, backbone)

    @classmethod
    def _load(
        cls, settings: ModelSettings, backbone: Callable[[Path | None, Digests], BaseBackbone]
    ) -> "Referent":
        if settings.adapter.lower() == "none":
            return cls(backbone(None, {}))
        is_large = settings.backbone in (BACKBONES["qwen"], BACKBONES["llama"])
        if settings.adapter == SHIPPED_ADAPTER and is_large:
            raise ModelError(
                f"The shipped adapter does not fit {settings.backbone}. Train one with "
                "`sidecue train --backbone`, and give its folder as --adapter."
            )
        with (
            loading(f"the adapter {settings.adapter}", "SIDECUE_ADAPTER"),
            model_folder(settings.adapter, settings.cache) as folder,
        ):
            fitted, digests = Fitted.read(folder), _digests(folder)
            identity = hashlib.sha256(b"".join(digests.values())).hexdigest()
            return cls(backbone(folder, digests), **vars(fitted), identity=identity)

    def save(self, folder: Path) -> None:
        """All but the adapter itself, which peft writes."""
        weights = {
            f"{task}.{name}": weight
            for task, classifier in self.classifiers.items()
            for name, weight in classifier.frozen().weights.items()
        }
        save_file(weights, folder / CLASSIFIERS)
        card = _Card(style=self.style, pools=dict(self.pools), traits=self.traits)
        (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _digests(folder: Path) -> Digests:
    digests = {}
    for path in sorted([*folder.glob("adapter_*"), *folder.glob(CARD), *folder.glob(CLASSIFIERS)]):
        with path.open("rb") as file:
            digests[path.name] = hashlib.file_digest(file, "sha256").digest()
    return digests
