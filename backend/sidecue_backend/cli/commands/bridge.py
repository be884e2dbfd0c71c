"""sidecue bridge halo"""

import asyncio
import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from pydantic import ValidationError

from sidecue_accessibility import wording
from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.cli.outputs import PlainPrinter
from sidecue_backend.errors import UsageError
from sidecue_bridge.client import connect
from sidecue_bridge.kept import Kept
from sidecue_bridge.protocol import Hello, ServerMessage, Settings, Wearer
from sidecue_models.settings import ModelSettings

SETTINGS = ("preset", "sensitivity", "cue_seconds", "text_size", "contrast", "palette")
SWITCHES = ("cue_words", "any_name", "learn_from_marks")
SUBSCRIPTIONS = {"speaking": "speaking", "captions": "caption"}


def run(options: Namespace) -> None:
    try:
        from sidecue_bridge.halo.glasses import AUDIO, CAMERA, DISPLAY
    except ModuleNotFoundError as error:
        raise UsageError('Halo needs an extra. In the checkout: pip install ".[halo]"') from error
    if (options.url is None) != (options.token is None):
        raise UsageError("--url and --token go together.")
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    given |= {name: True for name in SWITCHES if vars(options).get(name)}
    if unknown := set(vars(options).get("teach", ())) - set(options.name):
        raise UsageError(f"To teach {min(unknown)}, give it with --name too.")
    keep = vars(options).get("keep")
    kept = _kept(keep, vars(options).get("forget_voice", False))
    wearer = Wearer(**kept.wearer.model_dump() | given, names=options.name, keep_voice=bool(keep))
    subscribe = [kind for flag, kind in SUBSCRIPTIONS.items() if vars(options).get(flag)]

    running = nullcontext((options.url, options.token))
    with running if options.url else own_server(ModelSettings()) as (url, token):
        hello = Hello(
            token=token,
            audio=AUDIO,
            wearer=wearer,
            camera=CAMERA,
            display=DISPLAY,
            subscribe=subscribe,
            voice_print=kept.voice_print,
        )
        asyncio.run(wear(url, hello, options))


def _kept(path: Path | None, forget_voice: bool) -> Kept:
    if path is None:
        if forget_voice:
            raise UsageError("--forget-voice needs the file that --keep names.")
        return Kept(wearer=Wearer())
    try:
        kept = Kept.read(path)
        kept = Kept(wearer=kept.wearer) if forget_voice else kept
        kept.write(path)  # now, so that a folder that cannot be written shows before enrolling
    except ValidationError:
        raise UsageError(f"{path} is not a file that --keep wrote. Choose another.") from None
    except OSError as error:
        raise UsageError(f"Cannot keep anything in {path}: {error.strerror}.") from None
    return kept


async def wear(url: str, hello: Hello, options: Namespace) -> None:
    from sidecue_bridge.halo.aid import Aid

    printer = PlainPrinter()

    def report(news: ServerMessage | str) -> None:
        if isinstance(news, str):
            print(news, file=sys.stderr)
        else:
            printer(news, None)
        if isinstance(news, Settings) and (keep := vars(options).get("keep")):
            Kept.of(news).write(keep)

    async with connect(url, hello) as client:
        report("Looking for the glasses. The first time, put them in pairing mode. Ctrl+C stops.")
        report(wording.WITHOUT_VIDEO)
        report(wording.VOICE_STATES.get(client.settings.voice, ""))
        for name in client.settings.unpronounceable:
            report(f"{wording.unpronounceable(name)} Use --teach.")
        first = vars(options).get("enrol", False), vars(options).get("teach", ())
        still_seconds = 0 if options.no_video else options.still_seconds
        await Aid(client, options.device, still_seconds, report, *first).run()
