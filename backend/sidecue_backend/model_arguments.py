"""The flags of the commands that run, train and measure the models."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidecue_backend.arguments import between

if TYPE_CHECKING:
    from sidecue_models.settings import ModelSettings

MARKS = ("raw", "boxes", "keypoints", "both", "blank")


def add_backbone_flags(parser: ArgumentParser, adapter: bool = True) -> None:
    group = parser.add_argument_group("the referent model")
    group.add_argument(
        "--backbone", metavar="NAME", help="smolvlm2 (default), qwen, llama, a hub name or a folder"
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


def add_model_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    _add_train(command("train", "Fine-tune an adapter for the referent model."))
    _add_eval(command("eval", "Measure the referent model, or the whole chain, on labelled data."))
    bench = command("bench", "Time each stage on a recording.")
    bench.add_argument("file", type=Path)
    bench.add_argument("--json", action="store_true", help="print the figures as JSON")
    bench.add_argument(
        "--sessions",
        type=between(int, 1, 64),
        metavar="N",
        help="instead, play it as N wearers at once, and count those served in time",
    )
    _add_fps(bench)
    add_backbone_flags(bench)


def _add_train(train: ArgumentParser) -> None:
    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the adapter")
    data = train.add_argument_group("data, of which at least one")
    data.add_argument(
        "--recordings",
        type=Path,
        nargs="+",
        default=[],
        metavar="PLACE",
        help="videos or folders of them, each NAME.mp4 with its NAME.csv or NAME.json",
    )
    data.add_argument("--ami", type=Path, metavar="DIR", help="AMI's annotations, as NXT files")
    data.add_argument("--meetings", type=_names, metavar="A,B", help="which of them")
    data.add_argument("--werewolf", type=Path, metavar="FILE", help="games, as lines of JSON")
    data.add_argument("--online-mmsi", type=Path, metavar="DIR", help="the paper's train/ folder")
    data.add_argument("--mmsi", type=Path, metavar="SPLIT.json", help="the games of Lee et al.")
    data.add_argument(
        "--hold-out",
        type=_names,
        default=[],
        metavar="A*,B",
        help="dialogues to calibrate on, and not to train on",
    )
    _add_mmsi(train, required=False)
    add_backbone_flags(train, adapter=False)
    recipe = train.add_argument_group("the recipe; each flag changes the preset")
    recipe.add_argument("--preset", choices=("cpu", "paper"), default="cpu", help="default: cpu")
    recipe.add_argument(
        "--start-from", type=Path, metavar="DIR", help="an adapter to train further"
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
    _add_threads(train)


def _add_eval(parser: ArgumentParser) -> None:
    sources = parser.add_subparsers(dest="source", required=True, metavar="SOURCE")
    for name, place, summary in [
        ("ami", "DIR", "AMI's annotations, as NXT files"),
        ("werewolf", "FILE", "masked names in Werewolf games"),
        ("friends", "FILE", "pronouns in Friends"),
        ("online-mmsi", "DIR", "the paper's test/ folder"),
        ("mmsi", "SPLIT.json", "the test games of Lee et al."),
        ("recordings", "PLACE", "labelled videos, with their words taken from the labels"),
        ("scenes", "PLACE", "labelled videos, through the whole chain in real time"),
    ]:
        source = sources.add_parser(name, help=summary, description=f"Measure on {summary}.")
        source.add_argument("place", type=Path, metavar=place)
        source.add_argument("--json", action="store_true", help="print the figures as JSON")
        add_backbone_flags(source)
        source.add_argument("--marks", choices=MARKS, help="draw other marks than in training")
        if name == "scenes":
            _add_scenes(source)
            continue
        if name == "ami":
            source.add_argument("--meetings", type=_names, required=True, metavar="A,B")
        if name == "mmsi":
            _add_mmsi(source, required=True)
        source.add_argument(
            "--no-direction",
            action="store_false",
            default=None,
            dest="direction",
            help="leave out head directions",
        )
        source.add_argument(
            "--forecast-every",
            type=between(int, 1, 10**6),
            metavar="N",
            help="turns; default: never",
        )
        source.add_argument("--forecast-words", action="store_true", help="for --predictions")
        source.add_argument("--predictions", type=Path, metavar="OUT.jsonl", help="write each one")
        source.add_argument("--plot", type=Path, metavar="OUT.png", help="precision against recall")
        _add_threads(source)


def _add_scenes(parser: ArgumentParser) -> None:
    parser.add_argument("--fast", action="store_true", help="go as fast as the models can")
    parser.add_argument("--no-vlm", action="store_true", help="answer by the classifiers alone")
    _add_fps(parser)


def _add_fps(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fps", type=between(float, 0, 60), default=10, help="0 for no camera (default: 10)"
    )


def _add_mmsi(parser: ArgumentParser, required: bool) -> None:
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


def _add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=between(int, 1, 256), default=1, help="default: 1")


def _names(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()
