"""What a wearer's own computer keeps from one session to the next, if they ask it to."""

import os
from pathlib import Path

from pydantic import Field

from sidecue_accessibility.settings import Frozen
from sidecue_bridge.protocol import Ready, Settings, Wearer


class Kept(Frozen):
    wearer: Wearer  # the taught names and the fitted threshold
    voice_print: str | None = Field(default=None, repr=False)

    @classmethod
    def read(cls, path: Path) -> "Kept":
        """Raises pydantic's ValidationError for a file that is not one of these."""
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls(wearer=Wearer())

    @classmethod
    def of(cls, settings: Ready | Settings) -> "Kept":
        wearer = Wearer(taught=settings.wearer.taught, odds_shift=settings.wearer.odds_shift)
        return cls(wearer=wearer, voice_print=settings.voice_print)

    def write(self, path: Path) -> None:
        """Whole or not at all, and for its owner alone to read."""
        draft = path.with_name(f"{path.name}.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(self.model_dump_json(), encoding="utf-8")
        draft.replace(path)
