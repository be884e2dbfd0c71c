"""sidecue serve"""

import asyncio
import gc
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from sidecue_backend.cli import welcome
from sidecue_backend.cli.commands.account import opened
from sidecue_backend.cli.model_flags import model_settings
from sidecue_backend.database import Database
from sidecue_backend.server import network
from sidecue_backend.server.tls import certificate_for
from sidecue_backend.settings import ServerSettings
from sidecue_backend.stream.tokens import Tokens
from sidecue_models.settings import ModelSettings

if TYPE_CHECKING:
    from socket import socket

    from fastapi import FastAPI

    from sidecue_models.stages import Stages

    Models = Stages | ModelSettings  # loaded already, or to be loaded


def run(options: Namespace) -> None:
    with opened(options) as database, ExitStack() as stack:
        # The ports are taken before the models load, so that a busy one is reported at once.
        plain = stack.enter_context(network.listen(options.host, options.port))
        listeners: dict[socket, dict[str, Any]] = {plain: {}}
        lan = None
        if options.lan is not None:
            host = network.home_address(options.lan)
            secure = stack.enter_context(network.listen(host, plain.getsockname()[1]))
            certificate = certificate_for(ServerSettings().home, host)
            lan = welcome.Lan(network.origin("https", host, secure), certificate.sha256)
            files = {"ssl_certfile": certificate.chain, "ssl_keyfile": certificate.key}
            listeners[secure] = {**files, "lifespan": "off"}  # the first server runs it

        app = stack.enter_context(warm_app(database, model_settings(options)))
        if lan:
            app.state.public_url, app.state.certificate_sha256 = lan.origin, lan.sha256
        link = welcome.greet(database, network.origin("http", options.host, plain), lan)
        if options.open:
            welcome.open_browser(link)
        asyncio.run(_serve(app, listeners))


async def _serve(app: "FastAPI", listeners: dict["socket", dict[str, Any]]) -> None:
    """A signal stops the last server, which then passes it to the one before."""
    from sidecue_backend.server.app import server_for

    await asyncio.gather(*(server_for(app, **how).serve([at]) for at, how in listeners.items()))


@contextmanager
def own_server(models: "Models") -> Iterator[tuple[str, str]]:
    """A server for one replay, as (URL, token). It leaves nothing in SIDECUE_HOME."""
    with (
        TemporaryDirectory() as home,
        closing(Database(Path(home))) as database,
        local_server(database, models) as url,
    ):
        yield url, Tokens(database).create("replay")


@contextmanager
def local_server(database: Database, models: "Models") -> Iterator[str]:
    """A server in a thread, on a free loopback port."""
    with warm_app(database, models) as app:
        from sidecue_backend.server.app import serving

        with serving(app) as url:
            yield url


@contextmanager
def warm_app(database: Database, models: "Models") -> Iterator["FastAPI"]:
    settings = ServerSettings()
    with ExitStack() as stack:
        with _collecting_seldom():
            if isinstance(models, ModelSettings):
                note = "Loading the models. The first time, this downloads about 1.9 GB."
                print(note, file=sys.stderr)
                from sidecue_models.stages import Stages

                models = stack.enter_context(closing(Stages.load(models)))
            from sidecue_backend.server.app import create_app

            app = create_app(models, database, settings.sessions, settings.origins)
        yield app


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Imports make many objects and little garbage, so looking for it only slows the start."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
