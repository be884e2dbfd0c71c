"""The flags of `sidecue bridge`."""

from pathlib import Path

from sidecue_backend.cli.arguments import AddCommand, between


def add_command(command: AddCommand) -> None:
    glasses = command("bridge", "Join smart glasses to a server.").add_subparsers(
        dest="glasses", required=True
    )
    halo = glasses.add_parser("halo", help="Brilliant Labs Halo, over Bluetooth.")
    halo.add_argument(
        "--name", action="append", default=[], help="the wearer's name; repeat it for nicknames"
    )
    halo.add_argument("--url", help="a running server (default: start one)")
    halo.add_argument("--token", help="a device token of that server")
    halo.add_argument("--device", help='such as "Halo 08" (default: the first that is found)')
    halo.add_argument("--no-video", action="store_true", help="leave the camera off")
    halo.add_argument(
        "--still-seconds",
        type=between(int, 1, 60),
        default=5,
        metavar="N",
        help="seconds between stills (default: 5)",
    )
    voice = halo.add_argument_group("the wearer's voice and name")
    voice.add_argument("--enrol", action="store_true", help="begin by reading a sentence aloud")
    voice.add_argument(
        "--teach", action="append", default=[], metavar="NAME", help="begin by saying this name"
    )
    voice.add_argument(
        "--keep",
        type=Path,
        metavar="FILE",
        help="keep the voice print, taught names and fitted threshold in this file",
    )
    voice.add_argument("--forget-voice", action="store_true", help="take the print out of it")
    settings = halo.add_argument_group("the wearer's settings")
    settings.add_argument("--preset", choices=["standard", "quiet", "easy_read", "everything"])
    settings.add_argument("--sensitivity", type=between(int, 1, 5), metavar="1-5")
    settings.add_argument("--cue-seconds", type=between(float, 1, 30), metavar="1-30")
    settings.add_argument("--text-size", choices=["normal", "large"])
    settings.add_argument("--contrast", choices=["soft", "normal", "high"])
    settings.add_argument("--palette", choices=["standard", "colour_blind", "plain"])
    for flag, meaning in {
        "--speaking": "show who is speaking",
        "--captions": "show what is said",
        "--cue-words": "show the words beneath a cue",
        "--any-name": "cue whenever the name is heard, call or not",
        "--learn-from-marks": "fit the threshold to the wearer's marks",
    }.items():
        settings.add_argument(flag, action="store_true", help=meaning)
