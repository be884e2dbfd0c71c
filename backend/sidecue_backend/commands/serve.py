"""sidecue serve"""

import socket
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sidecue_backend.errors import UsageError
from sidecue_backend.settings import ServerSettings
from sidecue_backend.tokens import Tokens
from sidecue_bridge.protocol import STREAM_PATH
from sidecue_models.settings import ModelSettings

if TYPE_CHECKING:
    from fastapi import FastAPI


def run(options: Namespace) -> None:
    settings = ServerSettings()
    with (
        closing(Tokens(settings.home, options.database or settings.database)) as tokens,
        _listen(options.host, options.port) as listener,
        _warm_app(tokens, settings.sessions) as app,
    ):
        from sidecue_backend.app import server_for

        host = f"[{options.host}]" if ":" in options.host else options.host
        print(f"Serving ws://{host}:{listener.getsockname()[1]}{STREAM_PATH}", file=sys.stderr)
        server_for(app).run([listener])


@contextmanager
def own_server() -> Iterator[tuple[str, str]]:
    """A server for one replay, as (URL, token). It leaves nothing in SIDECUE_HOME."""
    with (
        TemporaryDirectory() as home,
        closing(Tokens(Path(home))) as tokens,
        _warm_app(tokens, most_sessions=1) as app,
    ):
        from sidecue_backend.app import serving

        with serving(app) as url:
            yield url, tokens.create("replay")


@contextmanager
def _warm_app(tokens: Tokens, most_sessions: int) -> Iterator["FastAPI"]:
    print("Loading the models. The first time, this downloads about 1.4 GB.", file=sys.stderr)
    from sidecue_backend.app import create_app
    from sidecue_models.stages import Stages

    with closing(Stages.load(ModelSettings())) as stages:
        yield create_app(stages, tokens, most_sessions)


def _listen(host: str, port: int) -> socket.socket:
    """Take the port before the models load, so that a busy one is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
