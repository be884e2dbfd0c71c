"""sidecue replay"""

import asyncio
from argparse import Namespace
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from sidecue_backend.commands.serve import own_server
from sidecue_backend.errors import UsageError
from sidecue_backend.outputs import FrameSaver, PlainPrinter, print_json
from sidecue_bridge.client import connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Hello, Pace, ServerMessage, Wearer
from sidecue_bridge.recording import AUDIO, Recording

Output = Callable[[ServerMessage, float | None], object]


def run(options: Namespace) -> None:
    recording = Recording(options.file)
    recording.require_sound()
    wearer = Wearer(names=options.name)
    if (options.url is None) != (options.token is None):
        raise UsageError("--url and --token go together.")
    if options.enrol and options.enrol[1] <= options.enrol[0]:
        raise UsageError("--enrol must end after it starts.")

    subscribe = ["turn"]
    outputs: list[Output] = [print_json if options.json else PlainPrinter()]
    kept: list[tuple[ServerMessage, float | None]] = []
    if options.frames:
        subscribe.append("prompt")
        outputs.append(FrameSaver(options.frames))
    if options.render:
        _check_render_path(options.render, options.file)
        subscribe.append("people")
        outputs.append(lambda message, received: kept.append((message, received)))

    server = nullcontext((options.url, options.token)) if options.url else own_server()
    with server as (url, token):
        pace: Pace = "batch" if options.fast else "live"
        hello = Hello(token=token, audio=AUDIO, wearer=wearer, subscribe=subscribe, pace=pace)
        asyncio.run(_replay(url, hello, recording, options, outputs))
    if options.render:
        from sidecue_backend.render import render

        render(recording, kept, options.render, options.fps)


async def _replay(
    url: str, hello: Hello, recording: Recording, options: Namespace, outputs: list[Output]
) -> None:
    async with connect(url, hello) as client:
        if options.enrol:
            await client.enrol(*options.enrol)
        fps = None if options.no_video else options.fps
        async for message, received in play(client, recording, fps):
            for output in outputs:
                output(message, received)


def _check_render_path(path: Path, source: Path) -> None:
    """Before the replay, and not after an hour of it."""
    if path.suffix.lower() != ".mp4" or path.is_dir():
        raise UsageError("--render needs a file name that ends in .mp4.")
    if path.exists() and path.samefile(source):
        raise UsageError("--render would overwrite the recording. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
