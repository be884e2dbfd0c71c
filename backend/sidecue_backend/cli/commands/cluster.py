"""sidecue cluster"""

import signal
import time
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sidecue_backend.cli import welcome
from sidecue_backend.cli.commands.account import opened
from sidecue_backend.cli.commands.cluster_flags import START_SECONDS
from sidecue_backend.cli.model_flags import model_settings
from sidecue_backend.cluster import deployment, ray_node
from sidecue_backend.cluster.watchdog import Watchdog
from sidecue_backend.errors import UsageError
from sidecue_backend.server import network
from sidecue_backend.settings import ServerSettings
from sidecue_models.settings import ModelSettings

if TYPE_CHECKING:
    from sidecue_models.stages import Stages


def run(options: Namespace) -> None:
    settings, models = ServerSettings(), model_settings(options)
    url = options.database or settings.database or ""
    if not url.startswith("postgres"):
        raise UsageError("Replicas share their state in PostgreSQL. Give --database postgresql://…")
    if find_spec("ray") is None:
        raise UsageError('A cluster needs Ray. Install it with: pip install "sidecue[cluster]"')
    settings = settings.model_copy(update={"database": url})
    with network.listen(options.host, options.port) as free:  # Ray is slow to report a busy port
        origin, port = network.origin("http", options.host, free), free.getsockname()[1]

    watchdog = Watchdog(getattr(options, "start_seconds", START_SECONDS))
    with (
        opened(options) as database,
        watchdog.guarding(),
        ray_node.joined(options.ray, options.replicas, watchdog),
    ):
        # Ray's own handler would kill the replicas before they had finished their logs.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        load = partial(load_stages, models)
        with deployment.deployed(load, settings, options.replicas, options.host, port):
            watchdog.is_started = True
            welcome.say_ready(database, origin)
            while True:
                time.sleep(60)


def load_stages(settings: ModelSettings) -> "Stages":
    """Runs in each replica. This process has no use for the models' libraries."""
    from sidecue_models.stages import Stages

    return Stages.load(settings)
