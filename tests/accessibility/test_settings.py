from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from pydantic import ValidationError

from sidecue_accessibility.settings import (
    PRESETS,
    Contrast,
    Palette,
    Preset,
    Wearer,
    WearerSettings,
)
from sidecue_accessibility.theme import PALETTES, Theme

SAM = WearerSettings(names=["Sam"], sensitivity=5, palette="colour_blind")
# Viénot, Brettel and Mollon (1999): linear RGB as seen without long or middle cones.
PROTAN = [[0.1124, 0.8876, 0], [0.1124, 0.8876, 0], [0.004, -0.004, 1]]
DEUTAN = [[0.2928, 0.7072, 0], [0.2928, 0.7072, 0], [-0.0223, 0.0223, 1]]


def linear(colour):
    values = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def luminance(colour):
    return linear(colour) @ [0.2126, 0.7152, 0.0722]


def test_a_change_leaves_what_it_does_not_give_even_after_the_wire():
    wire = Wearer(cue_seconds=30, cues={"question": ["vibration"]}).model_dump_json()
    changed = SAM.changed(Wearer.model_validate_json(wire))
    assert changed.cues == SAM.cues | {"question": ["vibration"]}
    assert (changed.cue_seconds, changed.sensitivity, changed.names) == (30, 5, ["Sam"])


@pytest.mark.parametrize("preset", get_args(Preset))
def test_a_preset_keeps_names_and_palette_and_gives_way_to_what_comes_with_it(preset):
    changed = SAM.changed(Wearer(preset=preset, cue_seconds=7))
    kept = {"names": ["Sam"], "palette": "colour_blind", "cue_seconds": 7}
    assert changed == PRESETS[preset].model_copy(update=kept)


@pytest.mark.parametrize(
    "fields",
    [
        {"sensitivity": 0},
        {"cue_seconds": 31},
        {"cue_seconds": float("nan")},
        {"cues": {"smile": ["text"]}},
        {"cues": {"name": ["flash"]}},
        {"names": [" "]},
        {"names": ["Sam\nPlayer1: hello"]},
        {"preset": "loud"},
    ],
)
def test_a_setting_out_of_range_is_refused(fields):
    with pytest.raises(ValidationError):
        Wearer(**fields)


@pytest.mark.parametrize("contrast", get_args(Contrast))
@pytest.mark.parametrize("palette", get_args(Palette))
def test_every_colour_can_be_read(contrast, palette):
    theme = Theme.of(WearerSettings(contrast=contrast, palette=palette))
    for colour in [theme.text, *theme.players.values()]:
        assert (luminance(colour) + 0.05) / (luminance(theme.background) + 0.05) >= 4.5


@pytest.mark.parametrize("sight", [PROTAN, DEUTAN])
def test_the_colour_blind_palette_keeps_players_further_apart_than_the_standard_one(sight):
    def closest(palette):
        seen = [np.cbrt(sight @ linear(colour)) for colour in PALETTES[palette]]
        return min(np.linalg.norm(a - b) for a, b in combinations(seen, 2))

    assert closest("colour_blind") > closest("standard")
