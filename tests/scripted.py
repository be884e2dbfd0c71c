"""A server that a page's test speaks for, in the examples that every client shares."""

import json
from pathlib import Path

from playwright.sync_api import expect

EXAMPLES = json.loads((Path(__file__).parents[1] / "docs/protocol.examples.json").read_bytes())
SERVER = EXAMPLES["server"]
# A socket that a test speaks for. It sends `repeated` before each of the client's ticks, so that a
# busy machine does not pass for a lost link.
SCRIPTED = """
localStorage["sidecue.token"] = '"sc_example"';
window.sent = [];
window.signals = [];
navigator.vibrate = (pattern) => signals.push(pattern.length) > 0;
OscillatorNode.prototype.start = () => signals.push("tone");
OscillatorNode.prototype.stop = () => {};
const every = setInterval;
window.setInterval = (tick, ms) => every(() => {
  if (window.repeated) socket.say(repeated);
  tick();
}, ms);
window.WebSocket = class {
  bufferedAmount = 0;
  constructor() { window.socket = this; this.sent = []; queueMicrotask(() => this.onopen()); }
  send(data) { this.sent.push(data); if (typeof data === "string") sent.push(JSON.parse(data)); }
  close() {}
  say(message) { this.onmessage?.({ data: JSON.stringify(message) }); }
};"""


def start(page):
    page.get_by_role("button", name="Start listening").click()
    page.wait_for_function("() => window.socket?.sent.length")
    page.evaluate("({ ready, status }) => { socket.say(ready); window.repeated = status; }", SERVER)
    expect(page.locator("#state")).to_have_text("Listening")


def say(page, name, /, **changes):
    lasting = {"expires_at": 1e4, "seconds": 300} if name.startswith("cue") else {}
    page.evaluate("(message) => socket.say(message)", SERVER[name] | lasting | changes)


def last_sent(page, kind):
    return [message for message in page.evaluate("sent") if message["type"] == kind][-1]
