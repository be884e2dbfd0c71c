"""Streams a recording as a device would."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from time import monotonic

from sidecue_bridge.client import Client, StreamError
from sidecue_bridge.protocol import Error, Ready, ServerMessage
from sidecue_bridge.recording import Picture, Recording, Sound


async def play(
    client: Client, recording: Recording, fps: float | None = 10
) -> AsyncIterator[tuple[ServerMessage, float | None]]:
    """Each message from `ready` on, with the recording's time at its arrival (None at batch pace).

    An `fps` of None sends no frames.
    """
    is_live, began = client.pace == "live", monotonic()
    sender = asyncio.create_task(_send(client, recording, fps, began if is_live else None))
    try:
        session = client.ready.session
        yield client.ready, 0.0 if is_live else None
        async for message in client:
            # A device goes on in a new session, but one recording needs one set of players.
            if isinstance(message, Error) and message.code == "internal":
                raise StreamError(message.message, message.code)
            if isinstance(message, Ready) and message.session != session:
                raise StreamError("The server lost the session.", "no_session")
            yield message, monotonic() - began if is_live else None
        await sender
    finally:
        sender.cancel()


async def _send(
    client: Client, recording: Recording, fps: float | None, began: float | None
) -> None:
    media = recording.media(fps)
    try:
        while step := await asyncio.to_thread(_next_encoded, media):
            item, payload = step
            if began is not None:
                await asyncio.sleep(began + item.complete_at - monotonic())
            send = client.send_audio if isinstance(item, Sound) else client.send_frame
            await send(item.time, payload)
    except Exception:
        await client.end()  # what came before the damage is still answered
        raise
    await client.end()


def _next_encoded(media: Iterator[Sound | Picture]) -> tuple[Sound | Picture, bytes] | None:
    if (item := next(media, None)) is None:
        return None
    return item, item.pcm if isinstance(item, Sound) else item.jpeg()
