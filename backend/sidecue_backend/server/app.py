"""The web application, and the server that runs it."""

import socket
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from threading import Thread
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import JSONResponse
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from sidecue_backend.database import Database
from sidecue_backend.log.expiry import keep_sweeping
from sidecue_backend.log.writer import Writer
from sidecue_backend.server import api
from sidecue_backend.server.api import problems
from sidecue_backend.server.middleware import PrivateHeaders, SameOrigin
from sidecue_backend.server.page.routes import mount_page
from sidecue_backend.server.review import mount_review
from sidecue_backend.server.review.rendering import refusal_page, wants_page
from sidecue_backend.settings import ServerSettings
from sidecue_backend.stream.endpoint import stream
from sidecue_backend.stream.registry import Registry
from sidecue_backend.stream.tokens import Tokens
from sidecue_backend.telemetry import metrics
from sidecue_backend.telemetry.instrumentation import Counted, TimedSession
from sidecue_backend.telemetry.json_logs import log_config
from sidecue_bridge._tasks import running
from sidecue_bridge.protocol import LIMITS, STREAM_PATH
from sidecue_models.stages import Stages

LARGEST_BODY = 64 * 2**10


def create_app(
    stages: Stages, database: Database, most_sessions: int, origins: Iterable[str] = ()
) -> FastAPI:
    """The models are warm before there is an app, so a server that answers is ready.

    `origins` are other sites whose pages may open sockets and make changes.
    """
    tokens = Tokens(database)
    writer = Writer(database, tokens)
    registry = Registry(
        partial(TimedSession, stages),
        most_sessions,
        partial(Counted, writer.follow),
        tokens.wearer_of,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with writer.running():
            async with running(keep_sweeping(database)):
                yield
            registry.shut_down()

    app = FastAPI(
        title="Sidecue",
        version="1",
        lifespan=lifespan,
        max_body_size=LARGEST_BODY,
        docs_url=None,  # FastAPI's own documentation pages load their scripts from other hosts
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.database = database
    app.state.public_url = app.state.certificate_sha256 = None  # a server with TLS sets these
    app.add_middleware(SameOrigin, trusted=origins)
    app.add_middleware(PrivateHeaders)
    for fault in problems.EXPECTED:
        app.add_exception_handler(fault, _refuse)

    @app.get("/healthz", tags=["Server"], summary="Check that the models are warm")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.websocket(STREAM_PATH)
    async def stream_socket(socket: WebSocket) -> None:
        await stream(socket, tokens, registry)

    app.include_router(api.router)
    app.include_router(metrics.router)
    mount_review(app)
    mount_page(app)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    status, detail, headers = problems.explain(request, error)
    if wants_page(request):
        return refusal_page(request, status, detail)
    return JSONResponse({"detail": detail}, status, headers)


class _WebSocketProtocol(WebSocketsSansIOProtocol):
    def shutdown(self) -> None:
        """Over TLS a socket that the client closed lingers. Closing it again raises in uvicorn,
        which then stops without letting the log finish its writes."""
        if not self.transport.is_closing():
            super().shutdown()


def server_for(app: FastAPI, **options: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=log_config(ServerSettings().log_level),
        access_log=False,
        ws=_WebSocketProtocol,
        ws_max_size=LIMITS.message_bytes,
        ws_per_message_deflate=False,
        # A client that sends further ahead than it may has its answer to a ping read late.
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
