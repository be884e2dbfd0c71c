"""The JavaScript client, as a developer installs it from the repository."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from fakes import QUESTION, RATE, pcm, talk
from relay import relayed

from sidecue_bridge.protocol import Shown

ROOT = Path(__file__).parents[3]
EXAMPLES = json.loads((ROOT / "docs/protocol.examples.json").read_bytes())
[PROGRAM] = re.findall(
    r"```js\n(.*?)```", (ROOT / "docs/javascript-client.md").read_text("utf-8"), re.DOTALL
)
NODE = ("node", "--experimental-websocket", "--no-warnings")
TYPESCRIPT = ROOT / "node_modules/typescript/bin/tsc"


def lack(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    npm = shutil.which("npm") or lack("Node and npm on the PATH")
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    options = ["--install-links", "--offline", "--no-audit", "--no-update-notifier"]
    subprocess.run([npm, "install", *options, ROOT], cwd=folder, check=True)
    (folder / "cues.mjs").write_text(PROGRAM)
    return folder


def node(project, program):
    command = [*NODE, "--input-type=module", "-e", program]
    return json.loads(subprocess.check_output(command, cwd=project, timeout=60))


async def stream_through_a_cut(project, url, token):
    async with relayed(url) as (relay, address):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        program = await asyncio.create_subprocess_exec(
            *NODE, "cues.mjs", address, token, cwd=project, **pipes
        )

        async def play(sound):
            for start in range(0, len(sound), size := RATE // 5 + 1):  # cut inside samples
                program.stdin.write(sound[start : start + size])
                await asyncio.sleep(size / 2 / RATE)

        async def speak():
            while True:
                await play(pcm(talk((QUESTION, 1.2), 1)))

        async def expect(state):
            while (line := await program.stderr.readline()).strip() != state:
                assert line

        speaking = asyncio.create_task(speak())
        try:
            async with asyncio.timeout(90):
                await expect(b"listening")
                relay.is_down = True
                relay.cut()
                await expect(b"disconnected")
                relay.is_down = False
                await expect(b"listening")
                cue = await program.stdout.readline()
                speaking.cancel()
                program.stdin.close()
                return cue.decode(), await program.wait()
        finally:
            speaking.cancel()
            if program.returncode is None:
                program.kill()


def test_the_manual_s_program_gives_a_cue_through_a_cut_link(project, start_server, noted):
    cue, status = asyncio.run(stream_through_a_cut(project, *start_server()))
    assert ("asked you a question" in cue, status) == (True, 0)
    assert noted.of(Shown)


def test_a_wrong_token_is_refused_in_words(project, start_server):
    command = [*NODE, "cues.mjs", start_server()[0], "sc_wrong"]
    pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=project, **pipes) as program:
        assert (b"token" in program.stderr.read(), program.wait()) == (True, 1)


def test_a_lost_session_s_settings_reach_the_next_and_sound_is_cut_at_whole_samples(project):
    hello, sound = node(
        project,
        f"const examples = {json.dumps(EXAMPLES['server'])};"
        """
        import { Client, protocol } from "sidecue-client";
        const sockets = [];
        class Socket {
          sent = [];
          bufferedAmount = 0;
          constructor() { sockets.push(this); queueMicrotask(() => this.onopen()); }
          send(data) { this.sent.push(data); }
          close() {}
          say(message) { this.onmessage({ data: JSON.stringify(message) }); }
        }
        let time = 0;
        const hello = { token: "t", rate: 8000 };
        const server = "http://127.0.0.1";
        const client = new Client({ server, hello, WebSocket: Socket, clock: () => time });
        await null;
        sockets[0].say(examples.ready);
        time = 1;
        client.sendPcm(Buffer.from([9, 1, 2, 3]).subarray(1));
        client.sendPcm(Uint8Array.of(4).buffer);
        client.sendPcm(Int16Array.of(0x0605));
        client.send(protocol.configure({ subscribe: ["caption"] }));
        sockets[0].say(examples.settings_voice);
        sockets[0].say({ type: "error", code: "no_session", fatal: true });
        time = 2;
        while (!sockets[1]?.sent.length) await new Promise((done) => setTimeout(done, 20));
        const sound = sockets[0].sent.filter((m) => m.buffer).map((m) => [...m.slice(9)]);
        console.log(JSON.stringify([JSON.parse(sockets[1].sent[0]), sound]));
        await client.end();
        """,
    )
    last = EXAMPLES["server"]["settings_voice"]
    assert (hello["wearer"], hello["voice_print"]) == (last["wearer"], last["voice_print"])
    assert (hello["subscribe"], "resume" in hello) == (["caption"], False)
    assert sound == [[1, 2], [3, 4], [5, 6]]


def test_it_is_behind_while_the_server_trails_its_sound_but_not_for_a_pause(project):
    states = node(
        project,
        f"const ready = {json.dumps(EXAMPLES['server']['ready'])};"
        """
        import { Client } from "sidecue-client";
        let socket, time = 100;
        class Socket {
          bufferedAmount = 0;
          constructor() { socket = this; }
          send() {}
          close() {}
        }
        const say = (message) => socket.onmessage({ data: JSON.stringify(message) });
        const hello = { token: "t", rate: 8000 };
        const server = "http://127.0.0.1";
        const client = new Client({ server, hello, WebSocket: Socket, clock: () => time });
        say(ready);
        const states = [];
        async function second(lateBy) {
          client.sendAudio({ time, end: ++time, pcm: Int16Array.of(1) });
          say({ type: "status", state: "listening", lag: 0, heard_until: client.now() - lateBy });
          await new Promise((done) => setTimeout(done, 150));
          states.push(client.state);
        }
        for (const lateBy of [0.6, 1.5, 2.5, 1.8, 0.6]) await second(lateBy);
        client.setPaused(true);
        time += 1.5;
        client.setPaused(false);
        await second(2.5);
        console.log(JSON.stringify(states));
        process.exit();
        """,
    )
    assert states == ["listening", "listening", "behind", "behind", "listening", "listening"]


def test_the_types_fit_the_examples_the_manual_and_all_that_is_exported(project):
    if not TYPESCRIPT.exists():
        lack("TypeScript: run npm install")
    functions, members = node(
        project,
        """import { Client, protocol } from "sidecue-client";
        const own = Object.getOwnPropertyNames(Client.prototype).slice(1);
        console.log(JSON.stringify([Object.keys(protocol), [...own, "on", "state"]]));""",
    )
    (project / "check.ts").write_text(
        PROGRAM
        + f"""
        import type {{ ClientMessage, ServerMessage }} from "sidecue-client";
        declare const process: any;
        const sent: Record<string, ClientMessage> = {json.dumps(EXAMPLES["client"])};
        const read: Record<string, ServerMessage> = {json.dumps(EXAMPLES["server"])};
        const all: Record<keyof typeof protocol, null> = {json.dumps(dict.fromkeys(functions))};
        const own: Record<keyof Client, null> = {json.dumps(dict.fromkeys(members))};
        // @ts-expect-error
        client.send({{ type: "verdict", cue: "c1" }});
        """
    )
    options = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022,dom"]
    checked = subprocess.run(
        ["node", TYPESCRIPT, *options, "--skipDefaultLibCheck", "check.ts"],
        cwd=project,
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout
