"""The listening page's microphone and camera: testing, pausing, losing and being refused them."""

import json

import pytest
from browsing import LIVE_TRACKS, eventually, media, press, start
from playwright.sync_api import expect

from sidecue_bridge.protocol import Kind

# `window.event` is set only until the handler's first await.
WATCH_REQUESTS = """() => {
  window.requests = [];
  navigator.wakeLock.request = async () => {
    requests.push(`lock during ${window.event?.type}`);
    return { release: () => requests.push("release") };
  };
  const lend = navigator.mediaDevices.getUserMedia;
  navigator.mediaDevices.getUserMedia = (wanted) => {
    requests.push(Object.keys(wanted).join());
    return lend(wanted);
  };
  Object.defineProperty(MediaStreamTrack.prototype, "label", { value: "AirPods Pro" });
}"""


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


def test_the_inputs_can_be_tested_without_sending_anything(page, sent):
    press(page, "Test them, without sending anything")
    page.wait_for_function("() => document.getElementById('level').value > -30")
    page.locator("#microphone").select_option(label="Fake Audio Input 2")
    eventually(page, lambda: page.evaluate("tracks.at(-1).label") == "Fake Audio Input 2")
    assert page.evaluate(LIVE_TRACKS) == ["audio"]
    assert page.evaluate("tracks.at(-1).getSettings().noiseSuppression") is False
    press(page, "Test them, without sending anything")
    assert page.evaluate(LIVE_TRACKS) == sent == []


def test_a_pause_stops_capture_on_the_device(page, sent):
    page.locator("#camera").select_option(label="The usual camera")
    start(page)
    eventually(page, lambda: media(sent, Kind.JPEG))
    press(page, "Pause")
    expect(page.locator("#state")).to_have_text("Paused")
    assert page.evaluate(LIVE_TRACKS) == []
    page.wait_for_timeout(700)
    pause = sent[-1]
    assert pause.type == "pause"
    press(page, "Continue")
    expect(page.locator("#state")).to_have_text("Listening")
    later = media(sent[sent.index(pause) :], Kind.AUDIO)
    assert later[0].time > pause.time + 0.4


def test_a_silent_microphone_and_an_unplugged_one(page):
    start(page)
    page.evaluate("tracks[0].enabled = false")
    expect(page.locator("#state")).to_have_text("No sound")
    page.evaluate("tracks[0].dispatchEvent(new Event('ended'))")
    expect(page.locator("#state")).to_have_text("Listening")


def test_a_blocked_microphone_or_camera_is_named(page, sent):
    page.evaluate("""() => {
      const lend = navigator.mediaDevices.getUserMedia;
      navigator.mediaDevices.getUserMedia = (wanted) =>
        wanted[blocked] ? Promise.reject(new DOMException("", "NotAllowedError")) : lend(wanted);
      window.blocked = "audio";
    }""")
    page.locator("#camera").select_option(label="The usual camera")
    press(page, "Start listening")
    expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked")
    expect(page.locator("#state")).to_have_text("Not listening")
    assert sent == []
    page.evaluate("window.blocked = 'video'")
    start(page)
    expect(page.get_by_role("alert")).to_contain_text("goes on by sound alone")


def test_a_microphone_that_is_blocked_and_then_allowed_comes_back(launch, house):
    """In a Chromium of its own, since the others grant every request."""
    with launch("--use-fake-device-for-media-stream") as browser:
        page, devtools = browser.new_page(), browser.new_browser_cdp_session()
        [context] = devtools.send("Target.getBrowserContexts")["browserContextIds"]

        def permit(setting):
            which = {"permission": {"name": "microphone"}, "browserContextId": context}
            devtools.send("Browser.setPermission", which | {"setting": setting})

        page.goto(house.person("Sam").post("/v1/pairings").json()["link"])
        permit("denied")
        press(page, "Start listening")
        expect(alert := page.get_by_role("alert")).to_contain_text("The microphone is blocked")
        permit("granted")
        expect(alert).to_have_count(0)
        start(page)
        permit("denied")
        expect(alert).to_contain_text("The microphone is blocked")
        expect(page.locator("#state")).to_have_text("No sound")
        permit("granted")
        expect(page.locator("#state")).to_have_text("Listening")
        expect(alert).to_have_count(0)


def test_the_screen_lock_is_asked_for_in_the_tap_and_both_inputs_in_one_call(page):
    page.locator("#camera").select_option(label="The usual camera")
    page.evaluate(WATCH_REQUESTS)
    start(page)
    expect(page.locator("#in-use")).to_contain_text("in use: AirPods Pro. A headset hears mostly")
    assert page.evaluate("requests") == ["lock during submit", "audio,video"]
    press(page, "Pause")
    press(page, "Continue")
    expect(page.locator("#in-use")).to_be_visible()
    assert page.evaluate("requests")[2:] == ["release", "lock during click", "audio,video"]


def test_a_microphone_that_is_gone_gives_way_to_the_usual_one(page):
    page.evaluate(
        "saved => localStorage['sidecue.inputs'] = saved", json.dumps({"microphone": "x"})
    )
    page.reload()
    start(page)
    expect(page.get_by_role("alert")).to_contain_text("is not connected")


def test_plain_http_on_a_network_says_what_to_do(new_page, link):
    page = new_page("phone")
    page.goto(link[1].replace("127.0.0.1", "sidecue.test"))
    expect(page.get_by_text("sidecue serve --lan")).to_be_visible()
