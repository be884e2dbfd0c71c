"""The command line. It imports a command only to run it, so that --help is quick."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from sidecue_backend.cli.parser import build_parser
from sidecue_backend.errors import UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)

    # A word that the terminal lacks must not end a replay.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")

    from pydantic import ValidationError

    from sidecue_bridge.client import StreamError
    from sidecue_bridge.protocol import describe
    from sidecue_bridge.recording import RecordingError
    from sidecue_models.errors import DataError, ModelError

    try:
        import_module(f"sidecue_backend.cli.commands.{options.command}").run(options)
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
