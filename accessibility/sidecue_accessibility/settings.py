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

from sidecue_accessibility.preset_names import Preset as Preset

CueKind = Literal["addressed", "question", "name", "mentioned", "group", "next"]
Channel = Literal["text", "vibration", "tone"]
Direction = Literal["left", "ahead", "right"]
TextSize = Literal["normal", "large", "largest"]
Contrast = Literal["soft", "normal", "high"]
Palette = Literal["standard", "colour_blind", "plain"]
Channels = Annotated[list[Channel], Field(max_length=3)]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$"
    ),
]

MOST_SAYINGS = 3  # that are kept of one name
Sayings = Annotated[list[Name], Field(max_length=MOST_SAYINGS)]
MOST_SHIFT = 1.4  # in log odds: as far as two steps of sensitivity
# What a preset leaves alone: needs and consents, and not tastes.
KEPT_BY_PRESETS = {"names", "taught", "palette", "keep_voice", "learn_from_marks", "odds_shift"}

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
    taught: dict[Name, Sayings] = Field(default={}, max_length=16)  # how a name was heard
    any_name: bool = False  # a cue whenever a name is heard, call or not
    cue_words: bool = False  # a cue comes with what was said
    keep_voice: bool = False  # the device is given the wearer's voice print
    learn_from_marks: bool = False
    odds_shift: float = Field(default=0, ge=-MOST_SHIFT, le=MOST_SHIFT)  # higher: fewer cues

    def changed(self, wearer: "Wearer") -> "WearerSettings":
        base = self
        if wearer.preset is not None:
            kept = self.model_dump(include=KEPT_BY_PRESETS)
            base = PRESETS[wearer.preset].model_copy(update=kept)
        given = wearer.model_dump(exclude={"preset"})
        cues = base.cues | given.get("cues", {})
        new = base.model_dump() | given | {"cues": cues}
        new["taught"] = {name: said for name, said in new["taught"].items() if name in new["names"]}
        new["odds_shift"] = new["odds_shift"] if new["learn_from_marks"] else 0
        return WearerSettings.model_validate(new)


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
