"""The presets' names alone, so that a command line can offer them without loading pydantic."""

from typing import Literal

Preset = Literal["standard", "quiet", "vibration", "easy_read", "everything"]
