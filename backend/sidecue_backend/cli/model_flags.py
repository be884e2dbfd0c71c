"""The flags that the commands which run, train and measure the models share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidecue_backend.cli.arguments import between

if TYPE_CHECKING:
    from sidecue_models.settings import ModelSettings

MARKS = ("raw", "boxes", "keypoints", "both", "blank")


def add_backbone_flags(parser: ArgumentParser, adapter: bool = True) -> None:
    group = parser.add_argument_group("the referent model")
    group.add_argument(
        "--backbone",
        metavar="NAME",
        help="smolvlm2 (default), qwen, llama, or any hub name or folder",
    )
    group.add_argument("--four-bit", action="store_true", default=None, help="load it in 4 bits")
    if adapter:
        group.add_argument("--adapter", metavar="DIR", help='from `sidecue train`, or "none"')


def model_settings(options: Namespace) -> "ModelSettings":
    """A flag goes before its variable."""
    from sidecue_models.settings import ModelSettings

    return ModelSettings(**given(options, "backbone", "four_bit", "adapter"))


def given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def add_wearer_name(parser: ArgumentParser, default: str = "none") -> None:
    summary = f"the wearer's name; repeat it for nicknames (default: {default})"
    parser.add_argument("--name", action="append", default=[], help=summary)


def add_fps(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fps", type=between(float, 0, 60), default=10, help="0 for no camera (default: 10)"
    )


def add_mmsi(parser: ArgumentParser, required: bool) -> None:
    group = parser.add_argument_group("the files of Lee et al.")
    group.add_argument("--task", type=str.lower, choices=("sti", "pcr", "mpp"), required=required)
    for flag in ("--transcripts", "--labelled", "--meta"):
        group.add_argument(flag, type=Path, metavar="DIR", required=required)
    group.add_argument(
        "--trust-keypoints",
        type=Path,
        metavar="DIR",
        help="read these .npy files; they are pickles, which can run any code",
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=between(int, 1, 256), default=1, help="default: 1")
