"""The flags of `sidecue bench`."""

from pathlib import Path

from sidecue_backend.cli.arguments import AddCommand, between
from sidecue_backend.cli.model_flags import add_backbone_flags, add_fps, add_wearer_name


def add_command(command: AddCommand) -> None:
    bench = command("bench", "Time each stage on a recording.")
    bench.add_argument("file", type=Path)
    bench.add_argument("--json", action="store_true", help="print the figures as JSON")
    bench.add_argument(
        "--sessions",
        type=between(int, 1, 64),
        metavar="N",
        help="instead, play it as N wearers at once, and count those served in time",
    )
    add_wearer_name(bench, "Sam, since listening for a name takes time")
    add_fps(bench)
    add_backbone_flags(bench)
