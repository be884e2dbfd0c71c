"""The flags of `sidecue eval`."""

from argparse import ArgumentParser
from pathlib import Path

from sidecue_backend.cli.arguments import AddCommand, between, name_list
from sidecue_backend.cli.model_flags import (
    MARKS,
    add_backbone_flags,
    add_fps,
    add_mmsi,
    add_threads,
    add_wearer_name,
)


def add_command(command: AddCommand) -> None:
    parser = command("eval", "Measure the referent model, or the whole chain, on labelled data.")
    sources = parser.add_subparsers(dest="source", required=True, metavar="SOURCE")
    for name, place, summary in [
        ("ami", "DIR", "AMI's annotations, as NXT files"),
        ("werewolf", "FILE", "masked names in Werewolf games"),
        ("friends", "FILE", "pronouns in Friends"),
        ("online-mmsi", "DIR", "the paper's test/ folder"),
        ("mmsi", "SPLIT.json", "the test games of Lee et al."),
        ("recordings", "PLACE", "labelled video or sound, with the words of the labels"),
        ("scenes", "PLACE", "labelled video or sound, through the whole chain in real time"),
    ]:
        source = sources.add_parser(name, help=summary, description=f"Measure on {summary}.")
        source.add_argument("place", type=Path, metavar=place)
        source.add_argument("--json", action="store_true", help="print the figures as JSON")
        add_backbone_flags(source)
        source.add_argument("--marks", choices=MARKS, help="draw other marks than in training")
        if name in ("recordings", "scenes"):
            add_wearer_name(source)
        if name == "scenes":
            _add_scenes(source)
            continue
        if name == "ami":
            source.add_argument("--meetings", type=name_list, required=True, metavar="A,B")
        if name == "mmsi":
            add_mmsi(source, required=True)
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
        add_threads(source)


def _add_scenes(parser: ArgumentParser) -> None:
    parser.add_argument("--fast", action="store_true", help="go as fast as the models can")
    parser.add_argument("--no-vlm", action="store_true", help="answer by the classifiers alone")
    add_fps(parser)
