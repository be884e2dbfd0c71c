"""Kinds of command-line value, and the flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

AddCommand = Callable[[str, str], ArgumentParser]  # given a name and a summary


def between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most}")
        return value

    return number


def name_list(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def actions_of(parser: ArgumentParser) -> AddCommand:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, summary: str) -> ArgumentParser:
        add_database_option(added := actions.add_parser(name, help=summary, description=summary))
        return added

    return action


def add_database_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--database", metavar="URL", help="a postgresql:// URL (default: SQLite in SIDECUE_HOME)"
    )


def add_listening_port(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=between(int, 0, 65_535), default=8765, help="default: %(default)s"
    )


def add_playback(parser: ArgumentParser) -> None:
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
