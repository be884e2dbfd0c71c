"""One socket on /v1/stream: the hello, then media in and messages out."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool  # not asyncio's, which the models may fill

from sidecue_backend.session.pcm import PcmDecoder
from sidecue_backend.stream.notifier import log_failure
from sidecue_backend.stream.registry import Entry, Ousting, Registry
from sidecue_backend.stream.tokens import Tokens
from sidecue_backend.telemetry.metrics import REFUSALS
from sidecue_bridge.clock import SET_BACK_SECONDS, shifted
from sidecue_bridge.protocol import (
    CLOSE_CODES,
    LIMITS,
    End,
    Enrol,
    Error,
    Hello,
    Kind,
    Media,
    ProtocolError,
    Ready,
    parse_client_message,
)

REWIND_SECONDS = 30  # a client that reconnects may send this much sound again
QUICK_BYTES = 2**17  # more sound than this is decoded off the event loop
FAREWELL_SECONDS = 5  # for a client that has stopped reading


async def stream(socket: WebSocket, tokens: Tokens, registry: Registry) -> None:
    await socket.accept()
    try:
        async with registry.handshakes.wait():
            hello = _hello(await _receive(socket))
        if (device := await run_in_threadpool(tokens.device_of, hello.token)) is None:
            message = "The server does not know this token. Make one: sidecue token create NAME"
            raise ProtocolError("bad_token", message)
        await _attend(socket, registry, device, hello)
    except WebSocketDisconnect:
        pass
    except ProtocolError as error:
        await _refuse(socket, error.code, str(error))
    except Exception as error:
        log_failure("A socket failed", error)
        await _refuse(socket, "internal", "Sidecue has stopped hearing.")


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


async def _attend(socket: WebSocket, registry: Registry, device: int, hello: Hello) -> None:
    ousting: Ousting = asyncio.get_running_loop().create_future()
    place = registry.join(device, hello, ousting)
    tasks: list[asyncio.Task[None]] = []
    try:
        await socket.send_text(_ready(place).model_dump_json())
        jobs = _read(socket, place, hello), _write(socket, place)
        tasks = [asyncio.create_task(job) for job in jobs]
        endings: list[asyncio.Future[Any]] = [*tasks, ousting]
        done, _ = await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*done)
        if ousting.done():
            raise ousting.result()
        registry.close(place, "finished")
        await socket.close()
    except ProtocolError:
        if not ousting.done():
            registry.close(place, "failed")
        raise
    except WebSocketDisconnect as closing:
        if closing.code == CLOSE_CODES["restarting"]:  # this is how uvicorn says that it stops
            registry.close(place, "shutdown")
        raise
    finally:
        for task in tasks:
            task.cancel()
        registry.leave(place, ousting)


def _ready(place: Entry) -> Ready:
    return Ready(
        session=place.id,
        resume=place.resume,
        limits=LIMITS,
        heard_until=round(place.runner.received_until - place.set_back, 4),
        **place.runner.session.settings.model_dump(exclude={"type"}),
    )


async def _read(socket: WebSocket, place: Entry, hello: Hello) -> None:
    """Runs until the client goes."""
    runner, decoder, ended = place.runner, PcmDecoder(hello.audio), False
    second, counts = 0, Counter[type]()  # by text and media, so a flood of sound spares a pause
    while True:
        data = await _receive(socket)
        place.message_at = monotonic()
        if int(place.message_at) != second:
            second, counts = int(place.message_at), Counter()
        count = counts[type(data)] = counts[type(data)] + 1
        if ended:
            continue
        try:
            if not runner.is_live or count <= LIMITS.messages_per_second:
                ended = await _take(data, place, decoder)
            elif count == LIMITS.messages_per_second + 1:
                limit = f"Messages past {LIMITS.messages_per_second} a second are dropped."
                raise ProtocolError("too_fast", limit)
        except ProtocolError as error:
            if error.code == "bad_audio":  # all that follows would be noise
                raise
            await runner.post_in_turn(Error(code=error.code, message=str(error)))


async def _take(data: str | bytes, place: Entry, decoder: PcmDecoder) -> bool:
    """Hand one message to the session, and say whether it was the last."""
    runner = place.runner
    match message := parse_client_message(data) if isinstance(data, str) else Media.unpack(data):
        case Media(kind=Kind.JPEG):
            await runner.see(replace(message, time=message.time + place.set_back))
        case Media():
            await _hear(message, place, decoder)
        case Hello():
            raise ProtocolError("bad_message", "This socket has had its hello.")
        case Enrol() if message.end <= message.start:
            raise ProtocolError("bad_message", "An enrolment must end after it starts.")
        case Enrol() | End():
            await runner.give(shifted(message, place.set_back))
        case _:
            await runner.ask(shifted(message, place.set_back))
    return isinstance(message, End)


async def _hear(audio: Media, place: Entry, decoder: PcmDecoder) -> None:
    runner = place.runner
    leeway = REWIND_SECONDS if decoder.until is None else SET_BACK_SECONDS
    expected = runner.received_until if decoder.until is None else decoder.until
    if audio.time + place.set_back < expected - leeway:
        place.set_back = max(runner.received_until + 1, runner.now()) - audio.time
        message = "The audio's time has jumped back. Sidecue goes on by the new clock."
        await runner.post_in_turn(Error(code="clock_jumped", message=message))
    decode = partial(decoder.decode, audio.time + place.set_back, audio.payload)
    is_long = len(audio.payload) > QUICK_BYTES
    await runner.hear(await run_in_threadpool(decode) if is_long else decode())


async def _write(socket: WebSocket, place: Entry) -> None:
    """Runs until the session ends."""
    while not isinstance(message := await place.runner.next_message(), End):
        if isinstance(message, Error) and message.fatal:
            raise ProtocolError(message.code, message.message)
        await socket.send_text(shifted(message, -place.set_back).model_dump_json())


async def _receive(socket: WebSocket) -> str | bytes:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(event["code"])
    data: str | bytes = event["bytes"] if event.get("text") is None else event["text"]
    return data
