"""Starts a server, measures it from outside with all its children, and plays recordings to it."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from heapq import merge
from itertools import takewhile
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np

from sidecue_backend.cli.footprint import Footprint
from sidecue_bridge.client import connect
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO, Recording

PACKAGES = ("accessibility", "backend", "bridge", "models")
NAME, FPS = "Sam", 10


@dataclass(frozen=True)
class Piece:
    """A message's worth of sound, or a frame, ready to send so that the client costs little."""

    due: float
    time: float
    is_sound: bool
    payload: bytes


def sound_of(path, seconds):
    chunks = takewhile(lambda chunk: chunk.time < seconds, Recording(path).sound())
    return [Piece(chunk.complete_at, chunk.time, True, chunk.pcm) for chunk in chunks]


def with_frames(sound, path):
    """The sound, with the frames of this file if it has any."""
    pictures = takewhile(lambda each: each.time < sound[-1].due, Recording(path).pictures(FPS))
    frames = (Piece(each.time, each.time, False, each.jpeg()) for each in pictures)
    return list(merge(sound, frames, key=lambda piece: piece.due))


def percentiles(name, values):
    found = {f"{name}_n": len(values)}
    for rank in (50, 95) if values else ():
        found[f"{name}_p{rank}"] = round(float(np.percentile(values, rank)), 2)
    return found


class Server:
    def __init__(self, pid, port, start_seconds):
        self.url, self._footprint = f"ws://127.0.0.1:{port}", Footprint(pid)
        self._footprint.sample()
        self.start = {
            "start_seconds": round(start_seconds, 1),
            "start_cpu_seconds": round(self._footprint.cpu_seconds(), 1),
            "start_mb": self._footprint.peak_bytes // 2**20,
        }

    def measured(self, playing, seconds):
        """The coroutine's result, and what the server took for so many seconds of sound."""
        began = self._footprint.cpu_seconds()
        with self._footprint.watched():
            result = asyncio.run(playing)
        cores = (self._footprint.cpu_seconds() - began) / seconds
        return result, {"cores": round(cores, 3), "peak_mb": self._footprint.peak_bytes // 2**20}


@contextmanager
def started(command, health_path, environment):
    """The command takes --host and --port. The server has started once its path answers."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command, began = [*command, "--host", "127.0.0.1", "--port", str(port)], time.monotonic()
    with subprocess.Popen(command, stdout=2, env=environment) as process:
        try:
            while not _answers(f"http://127.0.0.1:{port}{health_path}"):
                if process.poll() is not None:
                    sys.exit("The server stopped.")
                time.sleep(0.1)
            yield Server(process.pid, port, time.monotonic() - began)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()


def _answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url):
        return True
    return False


@contextmanager
def sidecue(wearers=1, checkout=None):
    """A server with a new home, and a token for each wearer. `checkout` may be another version."""
    program = (
        "import sys; from sidecue_backend.cli import main\n"
        "for name in sys.argv[1:]: main(['token', 'create', name])"
    )
    with TemporaryDirectory() as home:
        environment = os.environ | {"SIDECUE_HOME": home, "SIDECUE_DATABASE": ""}
        if checkout:
            folders = (str(checkout.resolve() / package) for package in PACKAGES)
            environment["PYTHONPATH"] = os.pathsep.join(folders)
        command = [sys.executable, "-c", program, *(f"wearer{i}" for i in range(wearers))]
        tokens = subprocess.check_output(command, env=environment, text=True).split()
        serve = [sys.executable, "-m", "sidecue_backend", "serve"]
        with started(serve, "/healthz", environment) as server:
            yield server, tokens


async def wear(url, token, pieces, pace="live", subscribe=("turn",)):
    """Every message that a wearer gets, with `received` as the recording's time at its arrival."""
    wearer, clock = Wearer(names=[NAME]), time.monotonic
    hello = Hello(token=token, audio=AUDIO, wearer=wearer, subscribe=[*subscribe], pace=pace)

    async def send():
        for piece in pieces:
            await asyncio.sleep(began + piece.due - clock() if pace == "live" else 0)
            await (client.send_audio if piece.is_sound else client.send_frame)(
                piece.time, piece.payload
            )
        await client.end()

    async with connect(url, hello) as client, asyncio.TaskGroup() as group:
        began = clock()
        group.create_task(send())
        return [m.model_dump(by_alias=True) | {"received": clock() - began} async for m in client]
