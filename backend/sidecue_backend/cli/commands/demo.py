"""sidecue demo"""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from sidecue_backend.accounts import setup
from sidecue_backend.cli import welcome
from sidecue_backend.cli.commands import replay
from sidecue_backend.cli.commands.account import opened
from sidecue_backend.cli.commands.serve import local_server, warm_app
from sidecue_backend.cli.model_flags import model_settings
from sidecue_backend.database import Database
from sidecue_backend.errors import UsageError
from sidecue_backend.server.network import pairing_link
from sidecue_models.settings import ModelSettings

SCENE = Path(__file__).parents[2] / "demo_scene.mp4"
WEARER = "Sam"
NOT_WITH_OPEN = ("json", "fast", "no_video", "frames", "render")


def run(options: Namespace) -> None:
    for name in NOT_WITH_OPEN:
        if options.open and getattr(options, name):
            raise UsageError(f"--open does not go with --{name.replace('_', '-')}.")
    with opened(options) as database:
        print(
            f"This scene is synthetic: rendered people and synthetic voices. You are {WEARER}, who "
            "wears the glasses.\nThe models get its sound, its pictures and your name.",
            file=sys.stderr if options.json else sys.stdout,
            flush=True,
        )
        if options.open:
            _in_browser(database, model_settings(options))
        else:
            replay_options = Namespace(**vars(options), file=SCENE, name=[WEARER], enrol=None)
            # The people are synthetic, so the log may keep their words.
            replay.stream(
                replay_options, _server(database, model_settings(options)), keep_words=True
            )
            print(_way_to_the_log(database, options), file=sys.stderr)


def _way_to_the_log(database: Database, options: Namespace) -> str:
    command = welcome.as_typed("serve --open" + " --database URL" * bool(options.database))
    with database.begin() as tx:
        step = 'choose "Your log"' if setup.owner(tx) else "make your account"
    return f"\nThis session is in your log. To see it, run this, and {step}:\n  {command}"


@contextmanager
def _server(database: Database, models: ModelSettings) -> Iterator[tuple[str, str]]:
    # The server stops first, so that it has written the session before the device is removed.
    with setup.demo_token(database) as token, local_server(database, models) as url:
        yield url, token


def _in_browser(database: Database, models: ModelSettings) -> None:
    """The page plays the scene, and streams it as it would a microphone and a camera."""
    # The models come first, since a download may outlast a pairing code.
    with warm_app(database, models) as app, setup.demo_pairing(database) as code:
        from sidecue_backend.server.app import serving
        from sidecue_backend.server.page.routes import mount_scene

        mount_scene(app, SCENE)
        log = setup.first_start_path(database) or "/review"
        with serving(app) as url:
            link = pairing_link(url.replace("ws", "http", 1), code)
            link += f"&{urlencode({'demo': WEARER, 'log': log}, safe='/')}"
            print(f"Opening this in your browser. Ctrl+C stops it.\n  {link}", flush=True)
            welcome.open_browser(link)
            while True:
                time.sleep(1)
