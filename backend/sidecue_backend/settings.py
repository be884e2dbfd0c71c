"""Where the server keeps its state, and how much it takes on."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class ServerSettings(BaseSettings):
    """Each field is read from its variable, such as SIDECUE_HOME."""

    model_config = SettingsConfigDict(env_prefix="SIDECUE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("sidecue"))
    database: str | None = None
    sessions: int = Field(default=4, ge=1)
    origins: list[str] = Field(default=[])
