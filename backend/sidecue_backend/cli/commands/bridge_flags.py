"""The flags of `sidecue bridge`."""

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
    settings = halo.add_argument_group("the wearer's settings")
    settings.add_argument("--preset", choices=["standard", "quiet", "easy_read", "everything"])
    settings.add_argument("--sensitivity", type=between(int, 1, 5), metavar="1-5")
    settings.add_argument("--cue-seconds", type=between(float, 1, 30), metavar="1-30")
    settings.add_argument("--text-size", choices=["normal", "large"])
    settings.add_argument("--contrast", choices=["soft", "normal", "high"])
    settings.add_argument("--palette", choices=["standard", "colour_blind", "plain"])
