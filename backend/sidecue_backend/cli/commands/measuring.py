"""What `eval scenes` and `bench` share."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sidecue_backend.cli.commands.serve import local_server, own_server
from sidecue_backend.database import Database
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.client import StreamError, connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO, Recording
from sidecue_models.stages import Stages

STAGGER_SECONDS = 1.3  # so that the copies of a turn do not all end at once
Received = list[dict[str, Any]]


def played(
    stages: Stages, recording: Recording, fps: float, fast: bool, names: Sequence[str] = ()
) -> Received:
    """What a client with default settings receives, as `replay --json` prints it."""
    with own_server(stages) as (url, token):
        return asyncio.run(_listen(url, token, recording, fps, fast, names))


def played_together(
    stages: Stages, recording: Recording, fps: float, count: int, names: Sequence[str] = ()
) -> list[Received]:
    """So many wearers at once, in real time. One whom the server turns away receives nothing."""

    async def listen(url: str, token: str, wait: float) -> Received:
        await asyncio.sleep(wait)
        try:
            return await _listen(url, token, recording, fps, False, names)
        except StreamError:
            return []

    async def listen_all(url: str, tokens: list[str]) -> list[Received]:
        wearers = (listen(url, token, i * STAGGER_SECONDS) for i, token in enumerate(tokens))
        return await asyncio.gather(*wearers)

    with (
        TemporaryDirectory() as home,
        closing(Database(Path(home))) as database,
        local_server(database, stages) as url,
    ):
        tokens = [Tokens(database).create(f"wearer{i}") for i in range(count)]
        return asyncio.run(listen_all(url, tokens))


async def _listen(
    url: str, token: str, recording: Recording, fps: float, fast: bool, names: Sequence[str]
) -> Received:
    hello = Hello(
        token=token,
        audio=AUDIO,
        wearer=Wearer(names=list(names)),
        subscribe=["turn"],
        pace="batch" if fast else "live",
    )
    async with connect(url, hello) as client:
        return [
            message.model_dump(by_alias=True) | ({} if fast else {"received": received})
            async for message, received in play(client, recording, fps or None)
        ]


def print_figures(figures: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            print(f"{name:<24}{'none' if value is None else value}")
