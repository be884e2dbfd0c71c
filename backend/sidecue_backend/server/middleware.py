"""Keeps other sites, and a shared computer's cache, away from what a visitor may see and do."""

from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

READING = ("GET", "HEAD", "OPTIONS")
PRIVATE_PATHS = ("/v1/", "/review", "/docs")
PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # an invitation's address is a secret
    "X-Content-Type-Options": "nosniff",
}


class SameOrigin:
    """Browsers say where a socket or a write comes from. Other clients carry no one's cookies."""

    def __init__(self, app: ASGIApp, trusted: Iterable[str]) -> None:
        self._app, self._trusted = app, {origin.strip().rstrip("/").lower() for origin in trusted}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "websocket" and self._is_foreign(Headers(scope=scope)):
            handler = WebSocketClose(1008)  # before the handshake, so the client reads 403
        is_write = scope["type"] == "http" and scope["method"] not in READING
        if is_write and self._is_foreign(Headers(scope=scope)):
            handler = JSONResponse({"detail": "This request came from another site."}, 403)
        await handler(scope, receive, send)

    def _is_foreign(self, headers: Headers) -> bool:
        origin = headers.get("origin", "").lower()
        if origin in self._trusted:
            return False
        if site := headers.get("sec-fetch-site"):  # it tells http from https, which Host cannot
            return site not in ("same-origin", "none")
        return bool(origin) and origin.partition("://")[2] != headers.get("host", "").lower()


class PrivateHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"].startswith(PRIVATE_PATHS):
                MutableHeaders(scope=message).update(PRIVATE_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)
