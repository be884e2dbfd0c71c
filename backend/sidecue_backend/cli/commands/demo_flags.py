"""The flags of `sidecue demo`."""

from sidecue_backend.cli.arguments import AddCommand, add_database_option, add_playback
from sidecue_backend.cli.model_flags import add_backbone_flags


def add_command(command: AddCommand) -> None:
    demo = command("demo", "Play the bundled scene through a server, and show the cues.")
    demo.add_argument("--open", action="store_true", help="show it in a browser")
    add_playback(demo)
    add_database_option(demo)
    add_backbone_flags(demo)
