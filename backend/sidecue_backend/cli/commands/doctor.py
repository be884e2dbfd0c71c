"""sidecue doctor"""

import asyncio
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from time import monotonic

from sidecue_backend.cli.commands.account import opened
from sidecue_backend.cli.commands.demo import SCENE, WEARER
from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.cli.model_flags import model_settings
from sidecue_backend.errors import UsageError
from sidecue_bridge.client import StreamError, connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Cue, Error, Hello, Wearer
from sidecue_bridge.recording import AUDIO, Recording
from sidecue_models.errors import ModelError

# These hold compiled code, which can be installed and still not load.
LIBRARIES = (
    "torch",
    "ctranslate2",
    "onnxruntime",
    "mediapipe",
    "ai_edge_litert.interpreter",
    "soxr",
    "transformers",
)
FPS = 10
MOST_LOAD = 0.9  # of the scene's length; at 1, a server that falls behind never catches up


def run(options: Namespace) -> None:
    passed = [_check("Database", partial(_database, options)), _check("Libraries", _libraries)]
    with ExitStack() as stack:
        server: list[str] = []

        def models() -> str:
            server.extend(stack.enter_context(own_server(model_settings(options))))
            return "All are here, and load."

        passed.append(
            passed[-1] and _check("Models", models) and _check("Speed", lambda: _speed(*server))
        )
    if not all(passed):
        raise UsageError("Mend what failed, and run sidecue doctor again.")


def _check(name: str, check: Callable[[], str]) -> bool:
    try:
        passed, finding = True, check()
    except (UsageError, ModelError, StreamError, OSError) as error:
        passed, finding = False, str(error)
    print(f"{'ok' if passed else 'FAILED':<7}{name}: {finding}", flush=True)
    return passed


def _database(options: Namespace) -> str:
    with opened(options) as database:
        url = database.engine.url
        return f"{url.set(query={}).render_as_string(hide_password=True)} is up to date."


def _libraries() -> str:
    for name in LIBRARIES:
        try:
            import_module(name)
        except (ImportError, OSError) as error:
            advice = "Install what that names, or install Sidecue again in a new environment."
            raise UsageError(f"{name} does not load: {error}. {advice}") from error
    return "All load."


def _speed(url: str, token: str) -> str:
    if (load := asyncio.run(_load(url, token, FPS))) <= MOST_LOAD:
        return f"It keeps up with one wearer. The demo took {load:.0%} of its own length."
    slow = f"The demo took {load:.0%} of its own length"
    if (load := asyncio.run(_load(url, token, None))) <= MOST_LOAD:
        raise UsageError(f"{slow}, and {load:.0%} without pictures. Leave the camera off.")
    raise UsageError(
        f"{slow}, and {load:.0%} without pictures, so cues would be late. "
        "Close other programs, or use a faster computer."
    )


async def _load(url: str, token: str, fps: float | None) -> float:
    """The time that the demo takes at full speed, as a share of its length."""
    scene, cues = Recording(SCENE), 0
    seconds = max(sound.complete_at for sound in scene.sound())
    hello = Hello(token=token, audio=AUDIO, wearer=Wearer(names=[WEARER]), pace="batch")
    async with connect(url, hello) as client:
        began = monotonic()
        async for message, _ in play(client, scene, fps):
            if isinstance(message, Error):
                raise UsageError(f"The demo failed. {message.message}")
            cues += isinstance(message, Cue)
        took = monotonic() - began
    if not cues:
        raise UsageError("The demo gave no cue. Unset any SIDECUE_ variable that names a model.")
    return took / seconds
