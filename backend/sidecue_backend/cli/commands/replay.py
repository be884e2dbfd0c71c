"""sidecue replay"""

import asyncio
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.cli.model_flags import given, model_settings
from sidecue_backend.cli.outputs import FrameSaver, PlainPrinter, print_json
from sidecue_backend.errors import UsageError
from sidecue_bridge.client import connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Cue, Hello, KeepWords, Pace, ServerMessage, Shown, Wearer
from sidecue_bridge.recording import AUDIO, Recording

Output = Callable[[ServerMessage, float | None], object]


def run(options: Namespace) -> None:
    if (options.url is None) != (options.token is None):
        raise UsageError("--url and --token go together.")
    if options.url is None:
        stream(options, own_server(model_settings(options)))
    elif given(options, "backbone", "four_bit", "adapter"):
        raise UsageError("With --url, the server chooses the model. Give it the model's options.")
    else:
        stream(options, nullcontext((options.url, options.token)))


def stream(
    options: Namespace, server: AbstractContextManager[tuple[str, str]], keep_words: bool = False
) -> None:
    """`server` gives a URL and a token. It is entered only once the options have been checked."""
    recording = Recording(options.file)
    recording.require_sound()
    wearer = Wearer(names=options.name)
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

    with server as (url, token):
        pace: Pace = "batch" if options.fast else "live"
        hello = Hello(token=token, audio=AUDIO, wearer=wearer, subscribe=subscribe, pace=pace)
        asyncio.run(_replay(url, hello, recording, options, outputs, keep_words))
    if options.render:
        from sidecue_backend.cli.render import render

        render(recording, kept, options.render, options.fps)


async def _replay(
    url: str,
    hello: Hello,
    recording: Recording,
    options: Namespace,
    outputs: list[Output],
    keep_words: bool,
) -> None:
    async with connect(url, hello) as client:
        if keep_words:
            await client.send(KeepWords(keep=True, consent=True))
        if options.enrol:
            await client.enrol(*options.enrol)
        fps = None if options.no_video else options.fps
        async for message, received in play(client, recording, fps):
            for output in outputs:
                output(message, received)
            if isinstance(message, Cue) and not options.fast:
                await client.send(Shown(cue=message.id))


def _check_render_path(path: Path, source: Path) -> None:
    """Before the replay, and not after an hour of it."""
    if path.suffix.lower() != ".mp4" or path.is_dir():
        raise UsageError("--render needs a file name that ends in .mp4.")
    if path.exists() and path.samefile(source):
        raise UsageError("--render would overwrite the recording. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
