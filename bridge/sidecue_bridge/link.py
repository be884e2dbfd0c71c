"""One socket to a server, from the hello to its close."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ssl import SSLContext
from time import monotonic
from urllib.parse import urlsplit

import websockets
from websockets.asyncio.client import ClientConnection

from sidecue_bridge import protocol
from sidecue_bridge.clock import shifted
from sidecue_bridge.protocol import (
    ClientMessage,
    Envelope,
    Error,
    Hello,
    Media,
    Ready,
    ServerMessage,
)

SLOW_FRAME_SECONDS = 0.3
SLOW_FRAME_REST = 4  # after a slow frame, sound has the link to itself for this many times as long


class StreamError(Exception):
    """The server could not be reached, refused the session, or broke it off.

    `code` is the server's error code, or None where it gave none.
    """

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class Link:
    """The session's clock reads 0 when the caller's reads `origin`. Callers see only their own."""

    ready: Ready

    def __init__(self, socket: ClientConnection, origin: float) -> None:
        self._socket, self._origin = socket, origin
        self._frame_due: float | None = 0.0  # None while one is on its way
        self.last_seq = 0  # of the newest numbered message that has been received
        self._sent_bytes = self._consumed_bytes = 0  # of media
        self._ahead_bytes = math.inf
        self._consumed, self._is_read = asyncio.Event(), True

    @classmethod
    async def open(
        cls, url: str, ssl: SSLContext | None, hello: Hello, origin: float, seconds: float
    ) -> "Link":
        try:
            address = stream_url(url)
            socket = await websockets.connect(
                address,
                ssl=(ssl or True) if address.startswith("wss:") else None,
                compression=None,
                proxy=None,
                open_timeout=seconds,
                close_timeout=1,
                ping_interval=None,  # the server's status shows that it is there
            )
        except (OSError, ValueError, websockets.WebSocketException) as error:
            raise StreamError(f"Cannot reach a Sidecue server at {url}: {error}") from error
        link = cls(socket, origin)
        try:
            await link.send(hello)
            if not isinstance(ready := await link.receive(seconds), Ready):
                raise StreamError(f"The server at {url} did not answer the hello.")
        except BaseException:
            link.abort()
            raise
        link.ready = ready
        if hello.pace == "batch" and "ahead_bytes" in ready.limits.model_fields_set:
            link._ahead_bytes = ready.limits.ahead_bytes
        return link

    @property
    def takes_frame(self) -> bool:
        return self._frame_due is not None and monotonic() >= self._frame_due

    async def send(self, message: ClientMessage | Media) -> None:
        # `receive` reports a closed socket, with the server's reason, which sending cannot know.
        with suppress(websockets.ConnectionClosed):
            if not isinstance(message, Media):
                await self._socket.send(shifted(message, -self._origin).model_dump_json())
            elif (time := message.time - self._origin) >= 0 or not self._origin:
                await self._send_media(Media(message.kind, time, message.payload).pack())

    async def _send_media(self, data: bytes) -> None:
        while self._is_read and self._sent_bytes - self._consumed_bytes >= self._ahead_bytes:
            self._consumed.clear()
            await self._consumed.wait()
        self._sent_bytes += len(data)
        await self._socket.send(data)

    async def follow_frame(self) -> None:
        """Hold the next frame until this one arrives, since the system's buffers hide a queue."""
        self._frame_due, sent_at = None, monotonic()

        def arrived(pong: asyncio.Future[float]) -> None:
            if not pong.cancelled() and not pong.exception():
                took = monotonic() - sent_at
                self._frame_due = monotonic() + (took > SLOW_FRAME_SECONDS) * SLOW_FRAME_REST * took

        with suppress(websockets.ConnectionClosed):
            asyncio.ensure_future(await self._socket.ping()).add_done_callback(arrived)

    async def receive(self, seconds: float | None) -> ServerMessage | None:
        """The next message, or None once the session has finished."""
        try:
            message = None
            while message is None:
                async with asyncio.timeout(seconds):
                    text = await self._socket.recv()
                message = protocol.parse_server_message(text)
                self._note(protocol.parse_envelope(text))
        except TimeoutError:
            raise StreamError("The server has stopped answering.") from None
        except protocol.ProtocolError as error:
            unreadable = f"The server sent a message that cannot be read. {error}"
            raise StreamError(unreadable, error.code) from error
        except websockets.ConnectionClosed as error:
            if error.rcvd and error.rcvd.code == websockets.CloseCode.NORMAL_CLOSURE:
                return None
            raise StreamError(f"The connection to the server was lost: {error}") from error
        if isinstance(message, Error) and message.fatal:
            raise StreamError(message.message, message.code)
        return shifted(message, self._origin)

    @contextmanager
    def unread(self) -> Iterator[None]:
        """While nobody receives, no credit can come, so sending waits only for the socket."""
        self._is_read = False
        self._consumed.set()
        try:
            yield
        finally:
            self._is_read = True

    async def close(self) -> None:
        await self._socket.close()

    def abort(self) -> None:
        self._socket.transport.abort()
        self._ahead_bytes = math.inf  # so that nobody waits for a server that has gone
        self._consumed.set()

    def _note(self, envelope: Envelope) -> None:
        if envelope.seq is not None:
            self.last_seq = envelope.seq
        if envelope.consumed_bytes is not None:
            self._consumed_bytes = envelope.consumed_bytes
            self._consumed.set()


def stream_url(url: str) -> str:
    """The stream's address, from a server's address as people write it."""
    url = url.strip()
    parts = urlsplit(url if "://" in url else f"ws://{url}")
    path = parts.path.rstrip("/").removesuffix(protocol.STREAM_PATH) + protocol.STREAM_PATH
    return parts._replace(
        scheme=parts.scheme.replace("http", "ws"), path=path, fragment=""
    ).geturl()
