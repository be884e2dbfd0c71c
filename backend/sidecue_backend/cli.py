"""The command line. It imports a command only to run it, so that --help is quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path

from sidecue_backend.account_arguments import add_account_commands, add_database_option
from sidecue_backend.arguments import between
from sidecue_backend.bridge_arguments import add_bridge_command
from sidecue_backend.errors import UsageError
from sidecue_backend.model_arguments import add_backbone_flags, add_model_commands


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)

    # A word that the terminal lacks must not end a replay.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")

    from pydantic import ValidationError

    from sidecue_bridge.client import StreamError
    from sidecue_bridge.protocol import describe
    from sidecue_bridge.recording import RecordingError
    from sidecue_models.errors import DataError, ModelError

    try:
        import_module(f"sidecue_backend.commands.{options.command}").run(options)
    except BrokenPipeError:  # the reader of our output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UsageError, RecordingError, StreamError, ModelError, DataError, OSError) as error:
        print(f"sidecue: {error}", file=sys.stderr)
        return 1
    except ValidationError as error:
        print(f"sidecue: A setting is wrong. {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sidecue", description="A listening aid: who is speaking, and whether it is to you."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    demo = command("demo", "Play the bundled scene through a server, and show the cues.")
    demo.add_argument("--open", action="store_true", help="show it in a browser")
    _add_playback(demo)
    add_database_option(demo)

    replay = command("replay", "Stream an audio or video file to a server, in real time.")
    replay.add_argument("file", type=Path)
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
    replay.add_argument("--url", help="a running server (default: start one)")
    replay.add_argument("--token", help="a device token of that server")
    _add_playback(replay)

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

    cluster = command("cluster", "Run several replicas of the server on Ray Serve.")
    cluster.add_argument("--replicas", type=between(int, 1, 10**5), default=2, help="default: 2")
    cluster.add_argument("--ray", metavar="ADDRESS", help="a running Ray (default: start one)")
    cluster.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    for server in (serve, cluster):
        server.add_argument(
            "--port", type=between(int, 0, 65_535), default=8765, help="default: %(default)s"
        )
        add_database_option(server)

    doctor = command("doctor", "Check the libraries, the models, the database and the speed.")
    add_database_option(doctor)
    for runs_models in (demo, replay, serve, cluster, doctor):
        add_backbone_flags(runs_models)

    add_bridge_command(command)
    add_account_commands(command)
    add_model_commands(command)
    return parser


def _add_playback(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print each message as a line of JSON")
    parser.add_argument("--fast", action="store_true", help="go as fast as the server can")
    parser.add_argument("--no-video", action="store_true", help="send the sound alone")
    parser.add_argument(
        "--fps",
        type=between(float, 0.01, 60),
        default=10,
        help="most frames a second (default: 10)",
    )
    parser.add_argument("--frames", type=Path, metavar="DIR", help="save what the model sees")
    parser.add_argument(
        "--render", type=Path, metavar="OUT.mp4", help="write a video with prompts, words and cues"
    )
