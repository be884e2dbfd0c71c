"""One socket on /v1/stream: the hello, then media in and messages out."""

import asyncio
from contextlib import suppress
from time import monotonic

from fastapi import WebSocket, WebSocketDisconnect

from sidecue_backend.stream.intake import Intake
from sidecue_backend.stream.load_shedding import DOZE_SECONDS
from sidecue_backend.stream.notifier import log_failure
from sidecue_backend.stream.read_ahead import ReadAhead
from sidecue_backend.stream.registry import Entry, Ousting, Registry
from sidecue_backend.stream.tokens import Tokens
from sidecue_backend.telemetry.metrics import REFUSALS
from sidecue_bridge._tasks import running
from sidecue_bridge.clock import shifted
from sidecue_bridge.protocol import (
    CLOSE_CODES,
    LIMITS,
    End,
    Envelope,
    Error,
    Hello,
    Outcome,
    ProtocolError,
    Ready,
    ServerMessage,
    Status,
    parse_client_message,
)

FAREWELL_SECONDS = 5  # for a client that has stopped reading
DRAINED_SECONDS = 0.005  # so long a wait for a message shows that none had gathered


async def stream(socket: WebSocket, tokens: Tokens, registry: Registry) -> None:
    opened_at = monotonic()
    await socket.accept()
    try:
        async with registry.handshakes.wait():
            hello = _hello(await _receive(socket))
        if (device := await tokens.check(hello.token, hello.resume is not None)) is None:
            message = "The server does not know this token. Make one: sidecue token create NAME"
            raise ProtocolError("bad_token", message)
        ousting: Ousting = asyncio.get_running_loop().create_future()
        entry = registry.join(device, hello, ousting, opened_at)
        await _Connection(socket, hello, entry, ousting).attend(registry)
    except WebSocketDisconnect:
        pass
    except ProtocolError as error:
        await _refuse(socket, error.code, str(error))
    except Exception as error:
        log_failure("A socket failed", error)
        await _refuse(socket, "internal", "Sidecue has stopped hearing.")


class _Connection:
    """Once `ousting` is done the session is another socket's, and this one leaves it alone."""

    def __init__(self, socket: WebSocket, hello: Hello, entry: Entry, ousting: Ousting) -> None:
        self._socket, self._hello, self._entry, self._ousting = socket, hello, entry, ousting
        self._runner, self._read_ahead = entry.runner, ReadAhead()
        self._is_resumable = hello.resume is not None  # the client has the key

    async def attend(self, registry: Registry) -> None:
        entry = self._entry
        try:
            await self._send(self._ready(), self._runner.outbox.last_seq)
            self._is_resumable = True
            async with running(self._read(), self._hand_on(), self._leave_when_ousted()):
                await self._write()
            registry.close(entry, "finished")
            async with asyncio.timeout(LIMITS.unread_seconds):
                await self._socket.close()
        except ProtocolError:
            if not self._ousting.done():
                registry.close(entry, "failed")
            raise
        except WebSocketDisconnect as closing:
            if closing.code == CLOSE_CODES["restarting"]:  # this is how uvicorn says that it stops
                registry.close(entry, "shutdown")
            elif not self._is_resumable:
                registry.close(entry, "abandoned")
        except TimeoutError:  # the client has stopped reading, so there is no telling it
            REFUSALS.labels("unread").inc()
        finally:
            registry.leave(entry, self._ousting)

    def _ready(self) -> Ready:
        return Ready(
            session=self._entry.id,
            resume=self._entry.resume,
            limits=LIMITS,
            heard_until=round(self._runner.received_until - self._entry.set_back, 4),
            **self._runner.session.settings.model_dump(exclude={"type"}),
        )

    async def _read(self) -> None:
        try:
            while True:
                asked_at, data = monotonic(), await _receive(self._socket)
                self._entry.message_at = at = monotonic()
                await self._read_ahead.put(data)
                if at - asked_at > DRAINED_SECONDS and self._runner.is_hushed:
                    await asyncio.sleep(DOZE_SECONDS)
        except WebSocketDisconnect as closing:
            if closing.code == CLOSE_CODES["restarting"]:
                raise
            self._read_ahead.close(closing)

    async def _hand_on(self) -> None:
        intake = Intake(self._entry, self._hello.audio)
        while True:
            data = await self._read_ahead.take()
            self._check_ousted()
            await intake.take(data)

    async def _write(self) -> None:
        """Runs until the session ends."""
        outbox = self._runner.outbox
        while True:
            await outbox.wait_for_message()
            self._check_ousted()
            if (numbered := outbox.pop(self._runner.is_stale)) is None:
                continue
            if isinstance(message := numbered.message, End):
                return
            if isinstance(message, Error) and message.fatal:
                raise ProtocolError(message.code, message.message)
            if isinstance(message, Outcome) and numbered.seq is not None:
                self._entry.repeats.answer(message.request, numbered.seq)
            await self._send(shifted(message, -self._entry.set_back), numbered.seq)

    async def _send(self, message: ServerMessage, seq: int | None) -> None:
        gives_credit = isinstance(message, Status) and not self._runner.is_live
        envelope = Envelope(
            seq=None if self._hello.last_seq is None else seq,
            consumed_bytes=self._read_ahead.consumed_bytes if gives_credit else None,
        )
        async with asyncio.timeout(LIMITS.unread_seconds):
            await self._socket.send_text(envelope.around(message))

    async def _leave_when_ousted(self) -> None:
        raise await asyncio.shield(self._ousting)

    def _check_ousted(self) -> None:
        if self._ousting.done():
            raise self._ousting.result()


async def _refuse(socket: WebSocket, code: str, message: str) -> None:
    REFUSALS.labels(code).inc()
    with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):  # it has gone, or stalled
        async with asyncio.timeout(FAREWELL_SECONDS):
            await socket.send_text(Error(code=code, message=message, fatal=True).model_dump_json())
            await socket.close(CLOSE_CODES[code])


def _hello(first: str | bytes) -> Hello:
    try:
        message = parse_client_message(first) if isinstance(first, str) else None
    except ProtocolError as error:
        raise ProtocolError("bad_hello", f"The hello is malformed. {error}") from None
    if not isinstance(message, Hello):
        raise ProtocolError("bad_hello", "The first message must be a hello, as JSON text.")
    return message


async def _receive(socket: WebSocket) -> str | bytes:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(event["code"])
    data: str | bytes = event["bytes"] if event.get("text") is None else event["text"]
    return data
