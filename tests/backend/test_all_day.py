"""A session that runs for a long time, and a server that is stopped in the middle of one."""

import asyncio
import gc
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType

import pytest
from fakes import QUESTION, REMARK, fake_stages, jpeg, pcm, talk
from sqlalchemy import select
from websockets import ConnectionClosed
from websockets.sync.client import connect

from sidecue_backend.database import tables
from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.session.presenter import CORRECTABLE_TURNS
from sidecue_backend.stream.registry import Registry
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.protocol import End, Hello, Kind, Media
from sidecue_bridge.recording import AUDIO
from sidecue_models.people import stills
from sidecue_models.referent import live

SERVE_FAKES = """
import sys, fakes
from sidecue_backend.cli import main
fakes.Stages.load = lambda settings: fakes.fake_stages()
sys.exit(main(["serve", "--port=0"]))
"""


def objects_in(root):
    seen, found = {}, [root]
    while found := [
        seen.setdefault(id(part), part)
        for part in gc.get_referents(*found)
        if id(part) not in seen and not isinstance(part, type | ModuleType | FunctionType)
    ]:
        pass
    return list(seen.values())


def test_six_silent_minutes_hold_nothing_and_the_next_turn_is_on_time():
    session = Session(fake_stages(), Hello(token="", audio=AUDIO))
    held = []
    for minute in range(6):
        assert session.feed(Audio(60 * minute, talk(60))) == []
        held.append(len(objects_in(session)))
    assert held[-1] <= held[0] + 10
    turn = next(session.follow(Audio(360, talk(0.5, (QUESTION, 1.5), 1))))
    assert turn.end == pytest.approx(362, abs=0.05)
    assert turn.heard_at - turn.end < 0.5
    assert [message.type for message in session.tell([turn], None)] == ["turn", "cue"]


def test_once_its_windows_are_full_a_session_of_talk_grows_in_neither_size_nor_delay(monkeypatch):
    # The history is trimmed on this thread, and the count must not overtake it.
    monkeypatch.setattr(live, "_AHEAD", ahead := ThreadPoolExecutor(1))
    monkeypatch.setattr(stills, "KEPT_STILLS", 100)  # so that it fills within the other windows
    session, picture = Session(fake_stages(), Hello(token="", audio=AUDIO)), jpeg()
    sound = talk((REMARK, 1), 0.5, (QUESTION, 1), 0.5)
    sizes, counts, delays = [], [], []
    # The longest window is that of the turns which can be corrected. It fills in two periods.
    period = 3 * (CORRECTABLE_TURNS // 4 + 1)
    for start in range(0, 3 * period, 3):
        session.feed(session.look(start, picture))
        told = list(session.tell(events := session.feed(Audio(start, sound)), None))
        delays += [event.heard_at - event.end for event in events if hasattr(event, "heard_at")]
        if (start + 3) % period == 0:
            ahead.submit(bool).result()
            counts.append(len(held := objects_in(session)))
            sizes.append(sum(map(sys.getsizeof, held)))
    assert len(delays) == 2 * period
    assert told
    assert max(delays[-40:]) <= max(delays[:40]) + 0.01
    assert counts[-1] <= counts[-2] + 10
    assert sizes[-1] <= 1.01 * sizes[-2]


def test_a_finished_session_leaves_nothing_of_itself_in_memory():
    async def run():
        registry = Registry(partial(Session, fake_stages()), 1)
        for _ in range(5):
            hello = Hello(token="", audio=AUDIO, pace="batch")
            place = registry.join(1, hello, asyncio.get_running_loop().create_future())
            await place.runner.hear(Audio(0, talk((REMARK, 1))))
            await place.runner.give(End())
            await place.work
            registry.close(place, "finished")
        del place
        await asyncio.sleep(0.1)
        return sessions()

    def sessions():
        gc.collect()
        return sum(type(thing) is Session for thing in gc.get_objects())

    before = sessions()
    assert asyncio.run(run()) <= before + 1  # a worker thread may not yet have let go of the last


def test_sigterm_tells_the_wearer_and_finishes_the_log(database):
    hello = Hello(token=Tokens(database).create("Sam"), audio=AUDIO, pace="batch")
    paths = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    with ExitStack() as stack:
        server = subprocess.Popen(
            [sys.executable, "-c", SERVE_FAKES],
            env=os.environ | {"PYTHONPATH": paths},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        stack.enter_context(server)
        stack.callback(server.kill)
        addresses = (re.search(r"127\.0\.0\.1:\d+", line) for line in server.stdout)
        url = f"ws://{next(filter(None, addresses))[0]}/v1/stream"
        socket = stack.enter_context(connect(url, proxy=None, open_timeout=60))
        socket.send(hello.model_dump_json())
        socket.send(Media(Kind.AUDIO, 0, pcm(talk(0.5, (QUESTION, 1.5), 1))).pack())
        while json.loads(socket.recv(60))["type"] != "cue":
            pass
        server.terminate()
        with pytest.raises(ConnectionClosed):
            list(socket)
        assert socket.close_code == 1012
        assert "Traceback" not in server.communicate(timeout=60)[0]
    with database.begin() as tx:
        assert tx.scalars(select(tables.Session.live_until)).all() == [None]
        assert len(tx.scalars(select(tables.Cue)).all()) == 1
