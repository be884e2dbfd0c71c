"""The flags of `sidecue replay`."""

from pathlib import Path
from typing import get_args

from sidecue_accessibility.preset_names import Preset
from sidecue_backend.cli.arguments import AddCommand, add_playback, between
from sidecue_backend.cli.model_flags import add_backbone_flags


def add_command(command: AddCommand) -> None:
    replay = command("replay", "Stream an audio or video file to a server, in real time.")
    replay.add_argument("file", type=Path, help="a recording, or a trace of one")
    replay.add_argument(
        "--name", action="append", default=[], help="the wearer's name; repeat it for nicknames"
    )
    replay.add_argument(
        "--enrol",
        nargs=2,
        type=between(float, 0, 86_400),
        metavar=("START", "END"),
        help="seconds between which the speech is the wearer's",
    )
    replay.add_argument("--preset", choices=get_args(Preset), help="ready-made wearer settings")
    replay.add_argument(
        "--sensitivity", type=between(int, 1, 5), help="1 to 5; higher gives more cues (default: 3)"
    )
    replay.add_argument(
        "--trace",
        type=Path,
        metavar="OUT.trace",
        help="keep what was heard and seen, to replay quickly; it holds words and voice features",
    )
    replay.add_argument(
        "--labels", type=Path, metavar="OUT.csv", help="write a draft label file to correct"
    )
    replay.add_argument("--url", help="a running server (default: start one)")
    replay.add_argument("--token", help="a device token of that server")
    add_playback(replay)
    add_backbone_flags(replay)
