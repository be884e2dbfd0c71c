"""`sidecue cluster` on a real local Ray, with two replicas, a real PostgreSQL and fake models."""

import asyncio
import os
import re
import subprocess
import sys
import time
from contextlib import AsyncExitStack, closing, suppress
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from fakes import QUESTION, pcm, talk
from sqlalchemy import select

from sidecue_backend.cli import main
from sidecue_backend.cluster.watchdog import Watchdog
from sidecue_backend.database import Database, tables
from sidecue_backend.errors import UsageError
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.client import StreamError, connect
from sidecue_bridge.protocol import Configure, Hello, Turn, Wearer
from sidecue_bridge.recording import AUDIO

CLUSTER_OF_FAKES = """
import sys
from sidecue_backend.cli import main
from sidecue_backend.cli.commands import cluster
cluster.load_stages = lambda settings: __import__("fakes").fake_stages()
sys.exit(main(["cluster", "--port=0", "--replicas=2"]))
"""
URL = re.compile(r"ws://127\.0\.0\.1:\d+")
SPEECH = talk(0.5, (QUESTION, 1.5), 1) + 0.001  # never all zeros, which would be "no sound"


@pytest.fixture
def database(home, postgres, monkeypatch):
    monkeypatch.setenv("SIDECUE_DATABASE", url := postgres.new_url())
    with closing(Database(home, url)) as opened:
        yield opened


@pytest.fixture
def cluster(database, tmp_path):
    """The command's process and its URL. Each replica has one place."""
    if find_spec("ray") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs sidecue[cluster]")
    output = tmp_path / "output"
    paths = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    # Ray's Unix sockets need a shorter path than pytest's.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, output.open("w") as file:
        settings = {"PYTHONPATH": paths, "RAY_TMPDIR": scratch, "SIDECUE_SESSIONS": "1"}
        command = [sys.executable, "-c", CLUSTER_OF_FAKES]
        with psutil.Popen(command, env=os.environ | settings, stdout=file, stderr=file) as process:
            try:
                while not (url := URL.search(output.read_text())):
                    assert process.poll() is None
                    assert time.time() - process.create_time() < 900
                    time.sleep(0.2)
                yield process, url[0]
            finally:
                print(output.read_text())
                with suppress(psutil.NoSuchProcess):
                    for left in [process, *process.children(recursive=True)]:
                        with suppress(psutil.NoSuchProcess):
                            left.kill()


class Pupil:
    """Is asked a question every three seconds, and notes what their device shows."""

    def __init__(self, name):
        self.name, self.states, self.turns = name, [], []

    async def join(self, stack, url, tokens):
        hello = Hello(token=tokens.create(self.name), audio=AUDIO, subscribe=["turn"])
        while not hasattr(self, "client"):
            with suppress(StreamError):  # Ray may pick the full replica time and again
                self.client = await stack.enter_async_context(
                    connect(url, hello, on_state=self.states.append)
                )
        await self.client.send(Configure(wearer=Wearer(names=[self.name], text_size="large")))
        for job in self._hear(), self._read():
            stack.callback(asyncio.create_task(job).cancel)

    def is_heard(self):
        session = self.client.ready.session
        return session in self.turns and self.states[-1:] in (["listening"], ["behind"])

    async def _hear(self):
        for tenth in range(10**6):
            await asyncio.sleep(tenth / 10 - self.client.now())
            await self.client.send_audio(tenth / 10, pcm(SPEECH[tenth % 30 * 1600 :][:1600]))

    async def _read(self):
        async for message in self.client:
            if isinstance(message, Turn):
                self.turns.append(self.client.ready.session)


async def until(condition):
    async with asyncio.timeout(400):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    return found


@pytest.mark.timeout(1400)
def test_a_wearer_whose_replica_is_killed_is_told_and_keeps_settings_and_log(cluster, database):
    process, url = cluster
    tokens = Tokens(database)

    def logged():
        with database.begin() as tx:
            return set(tx.scalars(select(tables.Turn.session_id)))

    async def school_day():
        family = {child: " ".join(child.cmdline()) for child in process.children(recursive=True)}
        assert not [
            line
            for line in family.values()
            if "dashboard/dashboard.py" in line or "Dashboard" in line
        ]
        sockets = [socket for member in [process, *family] for socket in sockets_of(member)]
        assert sockets
        assert not [
            at for s in sockets for at in (s.laddr, s.raddr) if at and not is_loopback(at.ip)
        ]
        victim, _ = [child for child, line in family.items() if "ray::ServeReplica" in line]

        async with AsyncExitStack() as stack:
            for pupil in (pupils := [Pupil("Sam"), Pupil("Ana")]):
                await pupil.join(stack, url, tokens)
            with pytest.raises(StreamError) as refusal:
                async with connect(url, Hello(token=tokens.create("Jo"), audio=AUDIO)):
                    pass
            assert refusal.value.code == "busy"
            await until(lambda: all(pupil.is_heard() for pupil in pupils))
            before = {pupil: pupil.client.ready.session for pupil in pupils}
            await until(lambda: logged() >= set(before.values()))

            for pupil in pupils:
                pupil.states.clear()
            victim.kill()
            killed = time.monotonic()
            await until(lambda: any("disconnected" in pupil.states for pupil in pupils))
            for pupil in pupils:
                pupil.turns.clear()
            [spared] = await until(lambda: [p for p in pupils if before[p] in p.turns])
            [moved] = set(pupils) - {spared}
            assert "disconnected" in moved.states
            await spared.client.end()  # its place is free long before a new replica is warm
            await until(moved.is_heard)
            print(f"Heard again {time.monotonic() - killed:.1f} s after the kill.")
            wearer, after = moved.client.settings.wearer, moved.client.ready.session
            assert (list(wearer.names), wearer.text_size) == ([moved.name], "large")
            await until(lambda: logged() >= {*before.values(), after})

            process.terminate()
            await until(lambda: process.poll() is not None and moved.states[-1] == "disconnected")
        return before[moved], after

    cut, stopped = asyncio.run(asyncio.wait_for(school_day(), 900))
    with database.begin() as tx:
        cut, stopped = tx.get(tables.Session, cut), tx.get(tables.Session, stopped)
    assert cut.wearer_id == stopped.wearer_id
    assert (cut.is_complete, stopped.is_complete) == (False, True)


def sockets_of(process):
    with suppress(psutil.NoSuchProcess):  # a worker that Ray had no use for
        return process.net_connections("inet")
    return []


def is_loopback(address):
    return ip_address(address.removeprefix("::ffff:")).is_loopback


def test_a_start_that_takes_too_long_is_given_up():
    with pytest.raises(UsageError, match="did not start within"), Watchdog(0.1).guarding():
        time.sleep(300)


def test_a_process_of_rays_that_ends_is_named_even_after_the_start():
    watchdog = Watchdog(0)
    watchdog.is_started = True
    watchdog.processes["raylet"] = psutil.Popen([sys.executable, "-Sc", "raise SystemExit(3)"])
    with (
        pytest.raises(UsageError, match="stopped: its raylet ended with code 3"),
        watchdog.guarding(),
    ):
        time.sleep(300)


def test_a_wait_that_heeds_no_interruption_still_ends_with_the_message():
    program = """
import time
from sidecue_backend.cluster import watchdog
watchdog.GRACE_SECONDS = 0.1
with watchdog.Watchdog(1).guarding():
    try:
        time.sleep(300)
    finally:
        time.sleep(300)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, "did not start" in done.stderr) == (1, True)


def test_a_cluster_needs_postgresql(capsys):
    assert main(["cluster"]) == 1
    assert "PostgreSQL" in capsys.readouterr().err
