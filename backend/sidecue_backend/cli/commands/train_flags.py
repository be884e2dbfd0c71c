"""The flags of `sidecue train`."""

from argparse import BooleanOptionalAction
from pathlib import Path

from sidecue_backend.cli.arguments import AddCommand, between, name_list
from sidecue_backend.cli.model_flags import (
    MARKS,
    add_backbone_flags,
    add_mmsi,
    add_threads,
    add_wearer_name,
)


def add_command(command: AddCommand) -> None:
    train = command("train", "Fine-tune an adapter for the referent model.")
    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the adapter")
    data = train.add_argument_group("data, of which at least one")
    data.add_argument(
        "--recordings",
        type=Path,
        nargs="+",
        default=[],
        metavar="PLACE",
        help="videos, sound files or folders of them, each with its NAME.csv or NAME.json",
    )
    data.add_argument("--ami", type=Path, metavar="DIR", help="AMI's annotations, as NXT files")
    data.add_argument("--meetings", type=name_list, metavar="A,B", help="which of them")
    data.add_argument("--werewolf", type=Path, metavar="FILE", help="games, as lines of JSON")
    data.add_argument("--online-mmsi", type=Path, metavar="DIR", help="the paper's train/ folder")
    data.add_argument("--mmsi", type=Path, metavar="SPLIT.json", help="the games of Lee et al.")
    data.add_argument(
        "--hold-out",
        type=name_list,
        default=[],
        metavar="A*,B",
        help="dialogues to calibrate and compare on, and not to train on",
    )
    add_wearer_name(train)
    add_mmsi(train, required=False)
    add_backbone_flags(train, adapter=False)
    recipe = train.add_argument_group("the recipe; each flag changes the preset")
    recipe.add_argument("--preset", choices=("cpu", "paper"), default="cpu", help="default: cpu")
    recipe.add_argument(
        "--start-from",
        type=Path,
        metavar="DIR",
        help="an adapter to train further and compare with",
    )
    recipe.add_argument("--marks", choices=MARKS, help="what is drawn on a frame beside the labels")
    recipe.add_argument("--layout", choices=("turn", "video", "grid"), help="which frames are read")
    for flag, summary in [
        ("--direction", "give the measured head directions"),
        ("--classifiers", "pool the VLM with classifiers on measured signals"),
    ]:
        recipe.add_argument(flag, action=BooleanOptionalAction, help=summary)
    for flag, kind, summary in [
        ("--window", between(int, 1, 50), "past turns"),
        ("--forecast", between(int, 0, 16), "turns to forecast"),
        ("--forecast-weight", between(float, 0, 100), "of the forecast's loss"),
        ("--keypoint-dropout", between(float, 0, 1), "the chance of losing each keypoint"),
        ("--track-dropout", between(float, 0, 1), "the chance of losing each person's marks"),
        ("--learning-rate", between(float, 0, 1), "at its peak"),
        ("--rank", between(int, 1, 1024), "LoRA's"),
        ("--passes", between(int, 1, 100), "over the data"),
        ("--most-steps", between(int, 1, 10**9), "cut the run short"),
        ("--seed", between(int, 0, 2**32), "default: 0"),
    ]:
        recipe.add_argument(flag, type=kind, metavar="N", help=summary)
    add_threads(train)
