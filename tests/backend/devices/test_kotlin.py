"""The Kotlin client, in a JVM, against a real server. `mvn verify` builds it first."""

import asyncio
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from fakes import QUESTION, fake_stages, jpeg, pcm, talk
from relay import relayed

from sidecue_backend.server.app import create_app, server_for
from sidecue_backend.server.tls import certificate_for
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.protocol import LIMITS

TARGET = Path(__file__).parents[3] / "clients/android_stub/client/target"


@pytest.fixture
def kotlin(tmp_path):
    if not (TARGET / "test-classes").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `mvn verify` in clients/")
    parts = TARGET / "test-classes", TARGET / "classes", (TARGET / "classpath").read_text()

    @asynccontextmanager
    async def run(link, pace):
        java = await asyncio.create_subprocess_exec(
            *("java", "-XX:TieredStopAtLevel=1", "-cp", os.pathsep.join(map(str, parts))),
            *("org.sidecue.client.ReplayKt", link, tmp_path, pace),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            async with asyncio.timeout(240):
                yield java
        finally:
            if java.returncode is None:
                java.kill()
            await java.wait()

    return run


@pytest.fixture
def replay(kotlin):
    async def run(link):
        async with kotlin(link, "batch") as java:
            out, error = await java.communicate()
        messages = [json.loads(line) for line in out.splitlines()]
        return java.returncode, [m for m in messages if m["type"] == "cue"], error.decode()

    return lambda link: asyncio.run(run(link))


def link_to(url, database):
    return f"{url.replace('ws', 'http', 1)}/#pair={Tokens(database).pairing_code('Sam')}"


def test_the_real_models_cue_a_recorded_question(
    replay, start_server, stages, database, question, tmp_path
):
    (tmp_path / "sound.pcm").write_bytes(question)
    code, cues, error = replay(link_to(start_server(stages)[0], database))
    assert code == 0, error
    assert [cue["kind"] for cue in cues] in (["question"], ["name"])


def test_after_a_cut_it_resumes_and_loses_no_turn(kotlin, start_server, database, tmp_path):
    (tmp_path / "sound.pcm").write_bytes(pcm(talk(0.5, (QUESTION, 1.6), 1.5)))

    async def stream():
        messages = []
        async with (
            relayed(start_server()[0]) as (relay, url),
            kotlin(link_to(url, database), "live") as java,
        ):
            async for line in java.stdout:
                messages.append(json.loads(line))
                if len(messages) == 1:
                    relay.stall_answers()
                    while b'"type":"turn"' not in relay.lost:  # noqa: ASYNC110
                        await asyncio.sleep(0.05)
                    relay.cut()
            assert await java.wait() == 0
        return messages

    messages = asyncio.run(stream())
    sessions = [message["session"] for message in messages if message["type"] == "ready"]
    assert len(sessions) > 1
    assert len(set(sessions)) == 1
    turns = [message["id"] for message in messages if message["type"] == "turn"]
    assert turns == [f"t{number + 1}" for number in range(len(turns))] != []
    assert "question" in [message.get("kind") for message in messages]


def test_it_streams_over_tls_to_the_certificate_in_the_link_and_no_other(
    replay, database, home, camera, tmp_path, monkeypatch
):
    narrow = LIMITS.model_copy(update={"ahead_bytes": 32_000})  # so that it must wait for credit
    monkeypatch.setattr("sidecue_backend.stream.endpoint.LIMITS", narrow)
    (tmp_path / "5.jpg").write_bytes(jpeg((64, 48)))
    (tmp_path / "sound.pcm").write_bytes(pcm(talk(0.5, (QUESTION, 1.6), 1.5)))
    own = certificate_for(home, "127.0.0.1")
    app = create_app(fake_stages(detectors=camera), database, 1)
    server = server_for(app, ssl_certfile=own.chain, ssl_keyfile=own.key)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        link = link_to(f"wss://127.0.0.1:{listener.getsockname()[1]}", database)
        pool.submit(server.run, [listener])
        try:
            pins = "0" * 64, own.sha256, own.sha256
            stranger, first, again = [replay(f"{link}&sha256={pin}") for pin in pins]
        finally:
            server.should_exit = True
    assert "not the one that was paired" in stranger[2]
    assert (first[0], [cue["kind"] for cue in first[1]]) == (0, ["question"])
    assert [picture.shape for picture in camera.seen] == [(48, 64, 3)]
    assert "has been used" in again[2]
