"""A link between a test's client and its own server, which the test can cut or stall."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, server_url):
        self.server_url = server_url
        self.is_down = False  # new connections are closed at once
        self.bytes_sent = 0
        self.lost = bytearray()  # in stalled connections
        self._open = []
        self._stalled = set()

    def cut(self):
        for writer in self._open:
            writer.transport.abort()
        self._open.clear()

    def stall(self):
        """Today's connections stay open and deliver nothing, as when a phone leaves its network."""
        self._stalled.update(self._open)

    def stall_answers(self):
        """The server still hears today's clients, and they no longer hear it."""
        self._stalled.update(self._open[::2])

    async def join(self, client_reader, client_writer):
        if self.is_down:
            client_writer.transport.abort()
            return
        port = urlsplit(self.server_url).port
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", port)
        self._open += [client_writer, server_writer]
        await asyncio.gather(
            self._pipe(client_reader, server_writer, counts=True),
            self._pipe(server_reader, client_writer, counts=False),
        )

    async def _pipe(self, reader, writer, counts):
        with suppress(OSError):
            while data := await reader.read(2**16):
                self.bytes_sent += counts * len(data)
                if writer not in self._stalled:
                    writer.write(data)
                else:
                    self.lost += data
        if writer not in self._stalled:
            writer.close()


@asynccontextmanager
async def relayed(server_url):
    relay = Relay(server_url)
    listener = await asyncio.start_server(relay.join, "127.0.0.1", 0)
    try:
        yield relay, f"ws://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        relay.cut()
