"""sidecue train"""

import sys
from argparse import Namespace
from dataclasses import fields, replace
from fnmatch import fnmatch

import torch

from sidecue_backend.cli.commands import labelled
from sidecue_backend.cli.model_flags import given, model_settings
from sidecue_backend.errors import UsageError
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.mmsi import read_mmsi
from sidecue_models.datasets.online_mmsi import read_online_mmsi
from sidecue_models.datasets.recordings import Dropout
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.datasets.werewolf import read_games
from sidecue_models.files.cache import loading
from sidecue_models.referent.model import Fitted
from sidecue_models.referent.style import Style
from sidecue_models.settings import BACKBONES
from sidecue_models.training.recipe import PRESETS, Recipe
from sidecue_models.training.run import train

TOO_FEW = (
    "There are too few labelled turns to hold any out, so it is not known whether this helped."
)


def run(options: Namespace) -> None:
    if bool(options.ami) != bool(options.meetings):
        raise UsageError("--ami and --meetings go together.")
    if options.start_from and not (options.start_from / "adapter_config.json").exists():
        raise UsageError(f"There is no adapter in {options.start_from}.")
    torch.set_num_threads(options.threads)
    recipe = _recipe(options)
    if not (dialogues := _dialogues(options, recipe)):
        raise UsageError(
            "Give some data: --recordings, --ami, --werewolf, --online-mmsi or --mmsi."
        )
    held: set[str] = set()
    for pattern in options.hold_out:
        if not (names := {d.name for d in dialogues if fnmatch(d.name.lower(), pattern.lower())}):
            raise UsageError(f"No dialogue is named {pattern}. One is named {dialogues[0].name}.")
        held |= names
    kept, held_out = ([d for d in dialogues if (d.name in held) == out] for out in (False, True))
    comparison = train(model_settings(options), kept, held_out, options.out, recipe)
    if options.start_from:
        print(comparison or TOO_FEW, file=sys.stderr)
    print(f"To use the adapter, give --adapter {options.out.resolve()}", file=sys.stderr)


def _recipe(options: Namespace) -> Recipe:
    recipe = PRESETS[options.preset]
    style = recipe.style
    if options.start_from and options.preset == "cpu":
        with loading(f"the adapter {options.start_from}", "--start-from"):
            style = Fitted.read(options.start_from).style
    if options.preset == "paper" and model_settings(options).backbone == BACKBONES["llama"]:
        style = style.model_copy(update={"layout": "grid"})
    style = style.model_copy(update=given(options, *Style.model_fields))
    return replace(recipe, style=style, **given(options, *(field.name for field in fields(Recipe))))


def _dialogues(options: Namespace, recipe: Recipe) -> list[Dialogue]:
    """The recordings are read last, so that a fault in the rest shows at once."""
    dialogues = [read_meeting(options.ami, meeting) for meeting in options.meetings or ()]
    if options.werewolf:
        dialogues += read_games(options.werewolf, weak_labels=True)
    if options.mmsi:
        dialogues += read_mmsi(labelled.mmsi_files(options.mmsi, options), "train", recipe.style)
    if options.online_mmsi:
        dialogues += read_online_mmsi(options.online_mmsi, labelled.pictures, recipe.style)
    dropout, work = Dropout(recipe.keypoint_dropout, recipe.track_dropout), options.out / "work"
    settings = model_settings(options)
    return dialogues + labelled.recordings(
        options.recordings, settings, work, recipe.style, dropout, options.name
    )
