"""The log when its server is killed, its disk is full, or its database goes away."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from household import listening
from prometheus_client import REGISTRY

from sidecue_backend.log import writer
from sidecue_backend.stream.tokens import Tokens

SERVER = """
import socket, fakes
from sidecue_backend.server.app import create_app, server_for
from sidecue_backend.database import Database
from sidecue_backend.settings import ServerSettings

settings = ServerSettings()
app = create_app(fakes.fake_stages(), Database(settings.home, settings.database), 4)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
server_for(app).run([listener])
"""


@pytest.fixture
def apart(database, sam):
    """A second server on the same database, in a process of its own, and a device on it."""
    with ExitStack() as stack:
        folder, pipes = (
            Path(__file__).parents[2],
            dict.fromkeys(["stdout", "stderr"], subprocess.PIPE),
        )
        server = subprocess.Popen([sys.executable, "-c", SERVER], cwd=folder, text=True, **pipes)
        stack.enter_context(server)
        stack.callback(server.kill)
        url = f"ws://127.0.0.1:{int(server.stdout.readline())}"
        yield server, stack.enter_context(listening(url, Tokens(database).create("Sam")))


def ids(cues):
    return [cue["id"] for cue in cues]


def test_after_kill_9_the_log_has_every_cue_a_second_old(apart, sam):
    server, device = apart
    sent = [device.get_cue() for _ in range(3)]
    time.sleep(max(1, os.getloadavg()[0]))  # a second of the server's, on a loaded machine too
    server.send_signal(signal.SIGKILL)
    log = sam.once_over(device.path)
    assert (log["state"], ids(log["cues"])) == ("interrupted", ids(sent))
    assert "interrupted" in sam.get(device.path.replace("v1", "review")).text


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_stops_no_cue_and_sigterm_finishes_the_log(apart, sam):
    server, device = apart
    device.say("keep_words", keep=True, consent=True)
    sent = [device.get_cue()]
    roomy = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, roomy[1]))  # every write now fails
    assert "Logging has stopped" in device.wait_for(type="logging", working=False)["message"]
    sent.append(device.get_cue())
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, roomy)
    device.wait_for(type="logging", working=True)
    sent.append(device.get_cue())
    os.kill(server.pid, signal.SIGTERM)
    complaints = server.communicate(timeout=60)[1]

    log = sam.read(f"{device.path}/export")
    assert (log["state"], ids(log["cues"])) == ("finished", ids(sent))
    assert "Logging has stopped" in complaints
    assert "What do you" not in complaints


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_lost_database_stops_neither_cues_nor_a_reconnect(house, sam, postgres):
    token = Tokens(house.database).create("Sam")
    with ExitStack() as outage:
        with listening(house.socket_url, token) as before:
            sent = [before.get_cue()]
            postgres.stop()
            outage.callback(postgres.start)
            before.wait_for(type="logging", working=False)
        assert sam.get("/v1/sessions").status_code == sam.get("/review").status_code == 503
        with listening(house.socket_url, token, resume=before.ready["resume"]) as after:
            after.wait_for(type="logging", working=False)
            after.clock = before.clock
            sent.append(after.get_cue())
            outage.close()
            after.wait_for(type="logging", working=True)
            after.finish()
    assert ids(sam.once_over(before.path)["cues"]) == ids(sent)


def test_a_database_that_hangs_is_reported_too(house, sam, url, monkeypatch):
    stops = REGISTRY.get_sample_value("sidecue_log_stops_total")
    with house.listening() as device, house.database.engine.connect() as other:
        other.exec_driver_sql("LOCK TABLE sessions" if url else "BEGIN EXCLUSIVE")
        with monkeypatch.context() as impatient:
            impatient.setattr(writer, "STALL_SECONDS", 0.5)
            device.wait_for(type="logging", working=False)
        cue = device.get_cue()
        other.rollback()
        device.finish()
    assert ids(sam.once_over(device.path)["cues"]) == [cue["id"]]
    assert REGISTRY.get_sample_value("sidecue_log_stops_total") > stops
