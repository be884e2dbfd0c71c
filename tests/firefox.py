"""An ordinary Firefox, driven by WebDriver BiDi. Playwright needs a patched one of its own."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

PATIENCE_SECONDS = 120  # for a loaded machine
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
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.run(f"Boolean({expression})")["value"]:
            assert time.monotonic() < deadline, (expression, self.run("document.body.innerText"))
            time.sleep(0.25)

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
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on the PATH")
    profile.mkdir()
    chosen = PREFERENCES | {"media.navigator.audio.fake_frequency": microphone_hertz}
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in chosen.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    with subprocess.Popen([*command, "--remote-debugging-port", "0"]) as process:
        try:
            port = _port(profile / "WebDriverBiDiServer.json", process)
            with connect(f"ws://127.0.0.1:{port}/session", open_timeout=PATIENCE_SECONDS) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


def _port(file, process):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (file.exists() and file.read_text()):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.25)
    return json.loads(file.read_text())["ws_port"]
