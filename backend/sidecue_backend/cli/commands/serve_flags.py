"""The flags of `sidecue serve`."""

from sidecue_backend.cli.arguments import AddCommand, add_database_option, add_listening_port
from sidecue_backend.cli.model_flags import add_backbone_flags


def add_command(command: AddCommand) -> None:
    serve = command("serve", "Run the server, with the listening page and the log.")
    where = serve.add_mutually_exclusive_group()
    where.add_argument("--host", default="127.0.0.1", help="for plain HTTP (default: %(default)s)")
    where.add_argument(
        "--lan",
        nargs="?",
        const="",
        metavar="ADDRESS",
        help="also serve phones on the home network, over TLS, and print a QR code to pair one",
    )
    serve.add_argument("--open", action="store_true", help="open the page in a browser")
    add_listening_port(serve)
    add_database_option(serve)
    add_backbone_flags(serve)
