"""Where the server keeps its state, and how much it takes on."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split(given: str | list[str]) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else given


class ServerSettings(BaseSettings):
    """Each field is read from its variable, such as SIDECUE_HOME."""

    model_config = SettingsConfigDict(env_prefix="SIDECUE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("sidecue"))
    database: str | None = None
    sessions: int = Field(default=4, ge=1)
    origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = Field(default=[])
    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(str.lower)] = (
        "warning"
    )
    metrics_token: str | None = Field(default=None, repr=False)
