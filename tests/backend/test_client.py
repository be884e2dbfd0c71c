"""The Python client and a real server, over a link that fails."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import wraps
from pathlib import Path

import pytest
from fakes import QUESTION, REMARK, jpeg, pcm, talk
from media import write_recording
from relay import relayed
from websockets.asyncio.server import serve

from sidecue_bridge.client import StreamError, connect
from sidecue_bridge.protocol import (
    Configure,
    Continue,
    Cue,
    Hello,
    IgnorePlayer,
    Kind,
    Media,
    NamePlayer,
    Outcome,
    Pause,
    Ready,
    Settings,
    Turn,
    Wearer,
    parse_client_message,
    parse_server_message,
)
from sidecue_bridge.recording import AUDIO

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = json.loads((DOCS / "protocol.examples.json").read_text(encoding="utf-8"))
HELLO = Hello(token="sc_example", audio=AUDIO)
HUM = pcm(talk((REMARK, 0.1)) / 100)


def in_a_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 90))

    return run


@asynccontextmanager
async def wearing(server, **options):
    url, token = server
    hello = Hello(token=token, audio=AUDIO, subscribe=["turn"])
    async with relayed(url) as (relay, near), connect(near, hello, **options) as client:
        yield client, relay


@asynccontextmanager
async def scripted(*messages):
    """A server that sends these after its `ready`, and lists what it is sent until `end`."""
    received = []

    async def attend(socket):
        for message in EXAMPLES["server"]["ready"], *messages:
            await socket.send(json.dumps(message))
        async for data in socket:
            received.append(Media.unpack(data) if isinstance(data, bytes) else json.loads(data))
            if received[-1] == {"type": "end"}:
                return

    async with serve(attend, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", received


async def first(kind, client):
    return await anext(message async for message in client if isinstance(message, kind))


async def say(client, person, at):
    await client.send_audio(at, pcm(talk(0.2, (person, 1.5), 0.8)))


async def until(client, state, sound=None):
    while client.state != state:
        if sound:
            await client.send_audio(client.now(), sound)
        await asyncio.sleep(0.1)


def test_the_documented_example_is_short_and_prints_the_cue(start_server, tmp_path):
    page = (DOCS / "python-client.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(example.splitlines()) < 20
    file = write_recording(tmp_path / "talk.wav", talk(0.3, (QUESTION, 1.5), 0.5))
    command = [sys.executable, "-c", example, *start_server(), file]
    assert subprocess.check_output(command, text=True) == "Player1 asked you a question\n"


@in_a_loop
async def test_it_sends_and_reads_the_example_messages():
    told = [m for m in EXAMPLES["server"].values() if m["type"] != "ready" and not m.get("fatal")]
    actions = [m for m in EXAMPLES["client"].values() if m["type"] not in ("hello", "end")]
    async with (
        scripted(EXAMPLES["future"]["unknown_type"], *told) as (url, received),
        connect(url, HELLO) as client,
    ):
        for action in actions:
            await client.send(parse_client_message(json.dumps(action)))
        await client.end()
        assert [m async for m in client] == [parse_server_message(json.dumps(m)) for m in told]
    expected = [EXAMPLES["client"]["hello"] | {"last_seq": 0}, *actions, EXAMPLES["client"]["end"]]
    assert [parse_client_message(json.dumps(m)) for m in received] == [
        parse_client_message(json.dumps(m)) for m in expected
    ]


@in_a_loop
async def test_a_cue_that_has_expired_is_never_handed_over():
    old, fresh = EXAMPLES["server"]["cue"], EXAMPLES["server"]["cue_someone"]
    async with scripted(old, fresh) as (url, _), connect(url, HELLO) as client:
        await client.send_audio(old["expires_at"], HUM)
        assert (await first(Cue, client)).id == fresh["id"]


@in_a_loop
async def test_it_is_behind_when_the_server_trails_its_sound_and_does_not_know():
    status = EXAMPLES["server"]["status"]
    async with scripted(status, status) as (url, _), connect(url, HELLO) as client:
        await client.send_audio(status["heard_until"], HUM * 40)
        assert (await anext(aiter(client))).state == "listening"
        assert client.state == "behind"


@in_a_loop
async def test_a_request_that_was_answered_is_not_sent_again_after_a_cut(start_server):
    async with wearing(start_server()) as (client, relay):
        await client.send(IgnorePlayer(player="Player1", ignore=True))
        await first(Outcome, client)
        relay.cut()
        await first(Ready, client)
        await client.end()
        assert "outcome" not in [message.type async for message in client]


@in_a_loop
async def test_a_revoked_device_stops_trying():
    async with (
        scripted(EXAMPLES["server"]["error_revoked"]) as (url, _),
        connect(url, HELLO) as client,
    ):
        with pytest.raises(StreamError, match="unpaired") as caught:
            await first(Cue, client)
        assert (caught.value.code, client.state) == ("revoked", "disconnected")


@in_a_loop
async def test_nothing_captured_leaves_the_device_in_a_pause():
    async with scripted() as (url, received), connect(url, HELLO) as client:
        await client.send_audio(0, HUM)
        await client.send(Pause())
        assert client.state == "paused"
        await client.send_audio(1, HUM)
        await client.send_frame(1, jpeg())
        await client.send(Continue())
        await client.send_audio(2, HUM)
        await client.end()
        assert [message async for message in client] == []
    assert [m for m in received if isinstance(m, Media)] == [Media(Kind.AUDIO, 2, HUM)]


@in_a_loop
async def test_a_cut_link_resumes_with_the_same_players_and_loses_no_fresh_sound(start_server):
    async with wearing(start_server()) as (client, relay):
        session = client.ready.session
        await say(client, REMARK, at=0)
        await first(Turn, client)
        relay.stall()
        await client.send(NamePlayer(player="Player2", name="Ana"))
        await client.send_audio(20, pcm(talk(0.2, (QUESTION, 1.5))))
        await asyncio.sleep(0.05)  # both are now lost on the way
        relay.cut()
        assert (await first(Ready, client)).session == session
        await client.send_audio(21.7, pcm(talk(0.8)))
        cue = await first(Cue, client)
        assert (cue.speaker, cue.text) == ("Player2", "Ana asked you a question")


@in_a_loop
async def test_a_link_that_goes_quiet_is_shown_and_replaced_with_one_frame_spent(start_server):
    states = []
    async with wearing(start_server(), on_state=states.append) as (client, relay):
        await until(client, "listening", HUM)
        relay.stall()
        before, frame = relay.bytes_sent, jpeg() + bytes(500_000)
        for _ in range(10):
            await client.send_frame(client.now(), frame)
            await asyncio.sleep(0.05)
        assert relay.bytes_sent - before < 2 * len(frame)
        await until(client, "disconnected", HUM)
        await until(client, "listening", HUM)
        await until(client, "no_audio", bytes(3200))
        await asyncio.sleep(0.3)
    assert {"listening", "disconnected"} <= set(states)
    assert states[-1] == "no_audio"


@in_a_loop
async def test_a_new_server_gets_the_settings_and_the_pause_and_our_clock_runs_on(start_server):
    async with wearing(start_server()) as (client, relay):
        session = client.ready.session
        await client.send(Configure(wearer=Wearer(cue_seconds=9)))
        await first(Settings, client)
        await client.send_audio(1000, HUM)
        relay.server_url, _ = start_server()
        relay.cut()
        await client.send(Pause())
        assert (await first(Ready, client)).session != session
        while not (await first(Settings, client)).paused:
            pass
        await client.send(Continue())
        await say(client, QUESTION, at=1100)
        cue = await first(Cue, client)
        assert (cue.seconds, cue.end) == (9, pytest.approx(1101.7, abs=0.06))


@in_a_loop
async def test_it_gives_up_when_told_to(start_server):
    async with wearing(start_server(), give_up_seconds=1) as (client, relay):
        relay.is_down = True
        relay.cut()
        with pytest.raises(StreamError, match="lost"):
            await first(Cue, client)


@in_a_loop
async def test_a_clock_that_is_set_back_still_gets_its_cues(start_server):
    async with wearing(start_server()) as (client, _):
        await say(client, REMARK, at=5000)
        await first(Turn, client)
        await say(client, QUESTION, at=3)
        assert (await first(Cue, client)).end == pytest.approx(4.7, abs=0.06)


@in_a_loop
async def test_leaving_the_block_frees_the_servers_place(start_server):
    (url, token), (_, other) = start_server(most_sessions=1), start_server()
    async with connect(url, Hello(token=token, audio=AUDIO)) as client:
        session = client.ready.session
    async with connect(url, Hello(token=other, audio=AUDIO)) as client:
        assert client.ready.session != session
