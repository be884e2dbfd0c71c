"""sidecue bridge halo"""

import asyncio
import sys
from argparse import Namespace
from contextlib import nullcontext

from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.cli.outputs import PlainPrinter
from sidecue_backend.errors import UsageError
from sidecue_bridge.client import connect
from sidecue_bridge.protocol import Hello, ServerMessage, Wearer
from sidecue_models.settings import ModelSettings

SETTINGS = ("preset", "sensitivity", "cue_seconds", "text_size", "contrast", "palette")


def run(options: Namespace) -> None:
    try:
        from sidecue_bridge.halo.glasses import AUDIO, CAMERA, DISPLAY
    except ModuleNotFoundError as error:
        raise UsageError('Halo needs an extra. In the checkout: pip install ".[halo]"') from error
    if (options.url is None) != (options.token is None):
        raise UsageError("--url and --token go together.")
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    wearer = Wearer(names=options.name, **given)

    running = nullcontext((options.url, options.token))
    with running if options.url else own_server(ModelSettings()) as (url, token):
        hello = Hello(token=token, audio=AUDIO, wearer=wearer, camera=CAMERA, display=DISPLAY)
        asyncio.run(wear(url, hello, options))


async def wear(url: str, hello: Hello, options: Namespace) -> None:
    from sidecue_bridge.halo.aid import Aid

    printer = PlainPrinter()

    def report(news: ServerMessage | str) -> None:
        if isinstance(news, str):
            print(news, file=sys.stderr)
        else:
            printer(news, None)

    async with connect(url, hello) as client:
        report("Looking for the glasses. The first time, put them in pairing mode. Ctrl+C stops.")
        still_seconds = 0 if options.no_video else options.still_seconds
        await Aid(client, options.device, still_seconds, report).run()
