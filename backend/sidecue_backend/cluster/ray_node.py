"""Joins a Ray cluster, or starts a Ray that keeps to loopback and calls nobody."""

import os
import secrets
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from subprocess import Popen
from typing import Any
from unittest.mock import patch

from sidecue_backend.cluster.watchdog import Watchdog
from sidecue_backend.errors import UsageError
from sidecue_backend.server import network

STORE_BYTES = 2**28  # Ray would take 30% of memory, and only passing frames go there
# Above those of Ray's workers, and below those that the system lends to any new connection.
AGENT_PORTS = range(20_000, 32_768)
VARIABLES = {
    # Otherwise Ray listens on every interface, and finds its own address by way of 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Whoever can reach Ray can run code, and a machine's other users can reach loopback.
    "RAY_AUTH_MODE": "token",
    # Work that only a dashboard would use. Each message on a socket is one of Ray's tasks.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    # By default a replica gives way to every other program on the machine.
    "RAY_worker_niceness": "0",
    # For a slow machine: no spare workers, and more patience.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_agent_register_timeout_ms": "600000",
    "RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S": "300",
    "RAY_SERVE_PROXY_HEALTH_CHECK_TIMEOUT_S": "30",
}
IDLE = [sys.executable, "-Sc", "import sys; sys.stdin.read()"]  # until Ray closes its pipe
NO_DASHBOARD_AGENT = [
    f"--dashboard_agent_command={shlex.join(IDLE)}",  # Ray insists on a command
    "--dashboard_agent_listen_port=-1",
    "--metrics_agent_port=-1",
    "--metrics_export_port=-1",
]


@contextmanager
def joined(address: str | None, cpus: int, watchdog: Watchdog | None = None) -> Iterator[None]:
    """With no address, Ray starts here with that many CPUs, and stops at the end."""
    # Ray reads its variables when it is imported, and its processes inherit them.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Under `uv run`, Ray would copy the folder and install it all again for the workers.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    if address is None:
        os.environ.update(VARIABLES, RAY_AUTH_TOKEN=secrets.token_hex(32))
    import ray

    processes = watchdog.processes if watchdog else {}
    try:
        if address is None:
            _start(cpus, processes)
        else:
            ray.init(address, logging_level="warning")
    except Exception as error:  # Ray raises plain ones
        raise UsageError(f"Ray did not start. {error}") from None
    try:
        yield
    finally:
        processes.clear()  # they are about to end, rightly
        ray.shutdown()


def keep_replica_to_node_address() -> None:
    """Serve opens a gRPC port on every interface for each replica, after it has been made."""
    import ray
    from ray.serve._private import replica

    add_port, host = replica.add_port_to_grpc_server, ray.util.get_node_ip_address()
    address = f"[{host}]:0" if ":" in host else f"{host}:0"
    replica.add_port_to_grpc_server = lambda server, _: add_port(server, address)


def _free_port() -> int:
    for _ in range(100):
        with suppress(UsageError), network.listen("127.0.0.1", port := secrets.choice(AGENT_PORTS)):
            return port
    raise UsageError("No port is free for its agent.")


def _start(cpus: int, processes: dict[str, Popen[bytes]]) -> None:
    """Serve needs no part of the dashboard, and `include_dashboard=False` leaves two running.

    Its head asks three clouds' metadata services where it is, even with the statistics off. Its
    agent takes jobs over HTTP, and if it needs over 15 s to start, Ray dies.
    """
    import ray
    from ray._private import parameter, services

    start_process = services.start_ray_process

    def start_without_agent(command: list[str], kind: str, **options: Any) -> Any:
        started = start_process(command + NO_DASHBOARD_AGENT * (kind == "raylet"), kind, **options)
        if kind in ("gcs_server", "raylet"):
            processes[kind] = started.process
        return started

    # Left to choose its own port, Ray's other agent has only 15 s to do so.
    settled = {"runtime_env_agent_port": _free_port(), "no_monitor": True}
    with (
        patch.object(services, "start_api_server", return_value=(None, None)),
        patch.object(services, "start_ray_process", start_without_agent),
        patch.object(parameter, "RayParams", partial(parameter.RayParams, **settled)),
    ):
        ray.init(
            "local",
            num_cpus=cpus,
            object_store_memory=STORE_BYTES,
            include_dashboard=False,
            logging_level="warning",
        )
