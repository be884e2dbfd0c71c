"""An asynchronous client for /v1/stream."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import websockets
from websockets.asyncio.client import ClientConnection

from sidecue_bridge import protocol
from sidecue_bridge.protocol import End, Enrol, Error, Hello, Kind, Media, Ready, ServerMessage


class StreamError(Exception):
    """The server could not be reached, refused the session, or broke it off."""


class Client:
    """One session. Send from one task, and iterate over the server's messages in another."""

    def __init__(self, socket: ClientConnection, ready: Ready, pace: protocol.Pace) -> None:
        self.ready = ready
        self._socket = socket
        self.pace = pace
        self._frame: asyncio.Task[None] | None = None

    async def send_audio(self, time: float, pcm: bytes) -> None:
        await self._send(Media(Kind.AUDIO, time, pcm).pack())

    async def send_frame(self, time: float, jpeg: bytes) -> None:
        """At live pace this never waits, and drops the frame if the last one is still unsent."""
        data = Media(Kind.JPEG, time, jpeg).pack()
        if self.pace == "batch":
            await self._send(data)
        elif self._frame is None or self._frame.done():
            self._frame = asyncio.create_task(self._send(data))

    async def enrol(self, start: float, end: float) -> None:
        """Say that the speech in this span is the wearer's."""
        await self._send(Enrol(start=start, end=end).model_dump_json())

    async def end(self) -> None:
        """Finish the session. Iteration stops once the server has sent what is pending."""
        await self._send(End().model_dump_json())

    def __aiter__(self) -> AsyncIterator[ServerMessage]:
        return _messages(self._socket)

    async def _send(self, data: bytes | str) -> None:
        # Iteration reports a closed socket, with the server's reason, which sending cannot know.
        with suppress(websockets.ConnectionClosed):
            await self._socket.send(data)


@asynccontextmanager
async def connect(url: str, hello: Hello) -> AsyncIterator[Client]:
    """Open a session on the server at `url`, such as ws://127.0.0.1:8765."""
    try:
        socket = await websockets.connect(
            stream_url(url),
            compression=None,
            proxy=None,
            # At batch pace a ping waits behind all the media that the server has yet to read.
            ping_timeout=20 if hello.pace == "live" else None,
        )
    except (OSError, ValueError, websockets.WebSocketException) as error:
        raise StreamError(f"Cannot reach a Sidecue server at {url}: {error}") from error
    async with socket:
        with suppress(websockets.ConnectionClosed):
            await socket.send(hello.model_dump_json())
        ready = await anext(_messages(socket), None)
        if not isinstance(ready, Ready):
            raise StreamError(f"The server at {url} did not answer the hello.")
        yield Client(socket, ready, hello.pace)


def stream_url(url: str) -> str:
    """The stream's address, from a server's address as people write it."""
    parts = urlsplit(url if "://" in url else f"ws://{url}")
    path = parts.path.rstrip("/").removesuffix(protocol.STREAM_PATH) + protocol.STREAM_PATH
    return parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()


async def _messages(socket: ClientConnection) -> AsyncIterator[ServerMessage]:
    try:
        while True:
            message = protocol.parse_server_message(await socket.recv())
            if isinstance(message, Error) and message.fatal:
                raise StreamError(message.message)
            if message is not None:
                yield message
    except protocol.ProtocolError as error:
        raise StreamError(f"The server sent a message that cannot be read. {error}") from error
    except websockets.ConnectionClosed as error:
        if error.rcvd is None or error.rcvd.code != websockets.CloseCode.NORMAL_CLOSURE:
            raise StreamError(f"The connection to the server was lost: {error}") from error
