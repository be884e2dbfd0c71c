"""An ordinary Firefox, driven by WebDriver BiDi. Playwright needs a patched one of its own."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from websockets.sync.client import connect

PATIENCE_SECONDS = 90  # for a loaded machine
PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "network.dns.disabled": True,  # so that it asks Mozilla for nothing
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._ask("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._context = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def run(self, expression):
        target = {"context": self._context}
        done = self._ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return done["result"]

    def wait_for(self, expression):
        _wait(
            lambda: self.run(f"Boolean({expression})")["value"],
            lambda: (expression, self.run("document.body.innerText")),
        )

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        element = self.run(f"{found}.scrollIntoView({{ block: 'end' }}); {found}")
        origin = {"type": "element", "element": {"sharedId": element["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._ask("input.performActions", context=self._context, actions=[mouse])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(PATIENCE_SECONDS))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox(profile, microphone_hertz):
    """Its microphone hears one steady tone, and it has a camera."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and shutil.which("pulseaudio")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox and PulseAudio")
    profile.mkdir()
    chosen = PREFERENCES | {"media.navigator.audio.fake_frequency": microphone_hertz}
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in chosen.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    announced = profile / "WebDriverBiDiServer.json"
    with _loudspeaker() as env, _running([*command, "--remote-debugging-port=0"], env, announced):
        _wait(announced.read_text)
        port = json.loads(announced.read_text())["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", open_timeout=PATIENCE_SECONDS) as socket:
            yield Tab(socket)


@contextmanager
def _loudspeaker():
    """A silent one of the test's own. Firefox runs no audio graph on a machine that has none."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        env = os.environ | {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        door = f"module-native-protocol-unix auth-anonymous=1 socket={socket}"
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-null-sink", "-L", door]
        with _running([*command, "--realtime=no", "--high-priority=no"], env, socket):
            yield env | {"PULSE_SERVER": f"unix:{socket}"}


@contextmanager
def _running(command, env, file):
    """From when the program has made this file."""
    with subprocess.Popen(command, env=env) as process:
        try:
            _wait(file.exists)
            yield
        finally:
            process.terminate()


def _wait(condition, explain=lambda: "it did not start"):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.25)
