"""What a wearer may choose, and a few ready-made choices."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

CueKind = Literal["addressed", "question", "name", "mentioned", "group", "next"]
Channel = Literal["text", "vibration", "tone"]
Direction = Literal["left", "ahead", "right"]
TextSize = Literal["normal", "large", "largest"]
Contrast = Literal["soft", "normal", "high"]
Palette = Literal["standard", "colour_blind", "plain"]
Preset = Literal["standard", "quiet", "vibration", "easy_read", "everything"]
Channels = Annotated[list[Channel], Field(max_length=3)]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$"
    ),
]

PERSONAL_KINDS: tuple[CueKind, ...] = ("addressed", "question", "name")
KINDS: tuple[CueKind, ...] = (*PERSONAL_KINDS, "mentioned", "group", "next")


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, populate_by_name=True, serialize_by_alias=True, allow_inf_nan=False
    )


def _only(kinds: tuple[CueKind, ...], channel: Channel = "text") -> dict[CueKind, list[Channel]]:
    return {kind: [channel] if kind in kinds else [] for kind in KINDS}


class WearerSettings(Frozen):
    """All of a wearer's settings."""

    names: list[Name] = Field(default=[], max_length=16)
    cues: dict[CueKind, Channels] = _only(PERSONAL_KINDS)  # no channel switches a kind off
    sensitivity: int = Field(default=3, ge=1, le=5)  # higher: more cues, and more wrong ones
    cue_seconds: float = Field(default=3, ge=1, le=30)
    text_size: TextSize = "normal"
    contrast: Contrast = "normal"
    palette: Palette = "standard"

    def changed(self, wearer: "Wearer") -> "WearerSettings":
        base = self
        if wearer.preset is not None:
            kept = {"names": self.names, "palette": self.palette}  # needs, and not tastes
            base = PRESETS[wearer.preset].model_copy(update=kept)
        given = wearer.model_dump(exclude={"preset"})
        cues = base.cues | given.get("cues", {})
        return WearerSettings.model_validate(base.model_dump() | given | {"cues": cues})


class Wearer(WearerSettings):
    """Changes to a wearer's settings: the preset first, then each field or kind that is given."""

    preset: Preset | None = None

    @model_serializer(mode="wrap")
    def _given_fields(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}


PRESETS: dict[Preset, WearerSettings] = {
    "standard": WearerSettings(),
    "quiet": WearerSettings(cues=_only(("question", "name")), sensitivity=2, contrast="soft"),
    "vibration": WearerSettings(cues=_only(PERSONAL_KINDS, "vibration")),
    "easy_read": WearerSettings(cue_seconds=9, text_size="largest", contrast="high"),
    "everything": WearerSettings(cues=_only(KINDS), sensitivity=4),
}
