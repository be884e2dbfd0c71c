"""Which model each stage uses."""

from pathlib import Path

from platformdirs import user_cache_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class ModelSettings(BaseSettings):
    """Each field is read from its variable, such as SIDECUE_WHISPER. None is the built-in model."""

    model_config = SettingsConfigDict(env_prefix="SIDECUE_", env_ignore_empty=True, frozen=True)

    cache: Path = Field(default_factory=lambda: user_cache_path("sidecue"))
    whisper: str = "openai/whisper-base.en"
    segmentation: str | None = None
    voices: str | None = None
    # The likeness at which two samples are as likely one voice as two. It suits the default model.
    voice_match: float = Field(default=0.91, gt=0, lt=1)
    face: Path | None = None
    pose: Path | None = None
    backbone: str = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
    adapter: str = str(Path(__file__).parent / "referent" / "adapter")
