"""The web application, and the server that runs it."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any

import uvicorn
from fastapi import FastAPI, WebSocket

from sidecue_backend.database import Database
from sidecue_backend.page.routes import mount_page
from sidecue_backend.registry import Registry
from sidecue_backend.session import Session
from sidecue_backend.stream import stream
from sidecue_backend.tokens import Tokens
from sidecue_bridge.protocol import LIMITS, STREAM_PATH
from sidecue_models.stages import Stages


def create_app(stages: Stages, database: Database | Tokens, most_sessions: int) -> FastAPI:
    """The models are warm before there is an app, so a server that answers is ready."""
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(title="Sidecue", docs_url=None, redoc_url=None)
    tokens = database if isinstance(database, Tokens) else Tokens(database)
    registry = Registry(partial(Session, stages), most_sessions)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.websocket(STREAM_PATH)
    async def stream_socket(socket: WebSocket) -> None:
        await stream(socket, tokens, registry)

    mount_page(app)
    return app


def server_for(app: FastAPI, **options: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws_max_size=LIMITS.message_bytes,
        ws_per_message_deflate=False,
        # At batch pace the answer to a ping waits behind all the media that is not yet read.
        ws_ping_timeout=120,
        timeout_graceful_shutdown=3,
        **options,
    )
    return uvicorn.Server(config)


@contextmanager
def serving(app: FastAPI) -> Iterator[str]:
    """Run the app in a thread, on a free loopback port, and give its URL."""
    server = server_for(app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            yield url
        finally:
            server.should_exit = True
            thread.join()
