"""The app on Ray Serve. A replica holds whole sessions, and PostgreSQL all that they share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from unittest.mock import patch

from sidecue_backend.cluster import ray_node
from sidecue_backend.database import Database
from sidecue_backend.errors import UsageError
from sidecue_backend.settings import ServerSettings
from sidecue_backend.telemetry.json_logs import JsonFormatter

if TYPE_CHECKING:
    from fastapi import FastAPI

    from sidecue_models.stages import Stages

# Past this Ray would queue a socket in silence. A full replica must get it, to answer "busy".
MOST_REQUESTS = 1000
PROXY_START_SECONDS = 300  # a busy machine misses Ray's own 60


class Replica:
    """Ray makes one in each replica's process, and routes to it once its models are warm."""

    def __init__(self, load: Callable[[], "Stages"], settings: ServerSettings) -> None:
        self._load, self._settings = load, settings
        ray_node.keep_replica_to_node_address()

    def __serve_build_asgi_app__(self) -> "FastAPI":
        from sidecue_backend.server.app import create_app

        settings = self._settings
        (handler := logging.StreamHandler()).setFormatter(JsonFormatter())
        (log := logging.getLogger("sidecue_backend")).addHandler(handler)
        log.setLevel(settings.log_level.upper())
        database = Database(settings.home, settings.database)
        return create_app(self._load(), database, settings.sessions, settings.origins)


@contextmanager
def deployed(
    load: Callable[[], "Stages"], settings: ServerSettings, replicas: int, host: str, port: int
) -> Iterator[None]:
    """Entered once every replica is warm. Leaving it ends each session and finishes its log."""
    from ray import serve
    from ray.exceptions import RayError

    quiet = {"log_level": "WARNING", "enable_access_log": False}  # some addresses hold secrets
    deployment = serve.deployment(
        serve.ingress()(Replica),
        num_replicas=replicas,
        max_ongoing_requests=MOST_REQUESTS,
        health_check_period_s=2,
        logging_config=quiet,
    )
    try:
        try:
            with patch("ray.serve._private.api.HTTP_PROXY_TIMEOUT", PROXY_START_SECONDS):
                serve.start(http_options={"host": host, "port": port}, logging_config=quiet)
            serve.run(deployment.bind(load, settings), name="sidecue")
        except (RayError, RuntimeError, TimeoutError) as error:
            last_line = str(error).strip().rpartition("\n")[2]
            raise UsageError(f"The replicas did not start. {last_line}") from None
        yield
    finally:
        serve.shutdown()
