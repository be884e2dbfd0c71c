"""Which model each stage uses."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path
from pydantic import AfterValidator, Field
from pydantic_settings import BaseSettings, SettingsConfigDict

BACKBONES = {
    "smolvlm2": "HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    "qwen": "Qwen/Qwen2.5-VL-7B-Instruct",
    "llama": "meta-llama/Llama-3.2-11B-Vision-Instruct",
}
SHIPPED_ADAPTER = str(Path(__file__).parent / "referent" / "adapter")


class ModelSettings(BaseSettings):
    """Each field is read from its variable, such as SIDECUE_WHISPER. None is the built-in model."""

    model_config = SettingsConfigDict(env_prefix="SIDECUE_", env_ignore_empty=True, frozen=True)

    cache: Path = Field(default_factory=lambda: user_cache_path("sidecue"))
    whisper: str = "openai/whisper-base.en"
    # The window for a Whisper in CTranslate2's format. Whisper's own is 30 s, and far slower.
    whisper_seconds: int = Field(default=7, ge=1, le=30)
    segmentation: str | None = None
    voices: str | None = None
    # The likeness at which two samples are as likely one voice as two. It suits the default model.
    voice_match: float = Field(default=0.91, gt=0, lt=1)
    # The dialogue model's adapter fits this encoder alone, so name only a copy of it.
    text_encoder: str = "FacebookAI/roberta-base"
    face: Path | None = None
    pose: Path | None = None
    backbone: Annotated[str, AfterValidator(lambda name: BACKBONES.get(name.lower(), name))] = (
        BACKBONES["smolvlm2"]
    )
    adapter: str = SHIPPED_ADAPTER  # "none" gives the backbone as it comes
    four_bit: bool = False
    device: str | None = None  # the backbone's; by default a GPU only to train, or for a large one
