"""The flags of `sidecue cluster`."""

from sidecue_backend.cli.arguments import (
    AddCommand,
    add_database_option,
    add_listening_port,
    between,
)
from sidecue_backend.cli.model_flags import add_backbone_flags

START_SECONDS = 600


def add_command(command: AddCommand) -> None:
    cluster = command("cluster", "Run several replicas of the server on Ray Serve.")
    cluster.add_argument("--replicas", type=between(int, 1, 10**5), default=2, help="default: 2")
    cluster.add_argument("--ray", metavar="ADDRESS", help="a running Ray (default: start one)")
    cluster.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    cluster.add_argument(
        "--start-seconds",
        type=between(int, 1, 86_400),
        default=START_SECONDS,
        metavar="N",
        help="give up unless every replica is warm by then (default: %(default)s)",
    )
    add_listening_port(cluster)
    add_database_option(cluster)
    add_backbone_flags(cluster)
