"""What `eval scenes` and `bench` share."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from sidecue_backend.commands.serve import own_server
from sidecue_bridge.client import connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Hello
from sidecue_bridge.recording import AUDIO, Recording
from sidecue_models.stages import Stages


def played(stages: Stages, recording: Recording, fps: float, fast: bool) -> list[dict[str, Any]]:
    """What a client with default settings receives, as `replay --json` prints it."""

    async def listen(url: str, token: str) -> list[dict[str, Any]]:
        hello = Hello(
            token=token, audio=AUDIO, subscribe=["turn"], pace="batch" if fast else "live"
        )
        async with connect(url, hello) as client:
            return [
                message.model_dump(by_alias=True) | ({} if fast else {"received": received})
                async for message, received in play(client, recording, fps or None)
            ]

    with own_server(stages) as (url, token):
        return asyncio.run(listen(url, token))


def print_figures(figures: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            print(f"{name:<24}{'none' if value is None else value}")
