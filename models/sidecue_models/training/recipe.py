"""The settings of a training run."""

from dataclasses import dataclass, field
from pathlib import Path

from sidecue_models.referent.style import Style


@dataclass(frozen=True)
class Recipe:
    style: Style = field(default_factory=Style)
    passes: int = 3
    seed: int = 0
    learning_rate: float = 8e-4
    packs_per_step: int = 2
    rank: int = 16
    projections: str = "qkvo"
    dropout: float = 0.0  # LoRA's own
    forecast_weight: float = 0.3
    # Shares of the labelled turns after which the next speakers, and their words too, are forecast.
    speakers_share: float = 0.35
    words_share: float = 0.04
    keypoint_dropout: float = 0.1
    track_dropout: float = 0.05
    text_passes: int = 1  # for dialogues that show no head direction, which teach less
    classifiers: bool = True  # False leaves every answer to the VLM
    most_steps: int | None = None
    start_from: Path | None = None  # an adapter to go on training


PRESETS = {
    "cpu": Recipe(),
    "paper": Recipe(
        Style(layout="video", direction=False),
        passes=5,
        learning_rate=1e-4,
        packs_per_step=4,
        rank=512,
        projections="qv",
        dropout=0.05,
        forecast_weight=1,
        speakers_share=1,
        words_share=1,
        keypoint_dropout=0,
        track_dropout=0,
        text_passes=5,
        classifiers=False,
    ),
}
