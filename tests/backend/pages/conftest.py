"""Chromium, for the tests of every page. SIDECUE_SCREENSHOTS=DIR keeps what `audit` saw."""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import fakes
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import WATCH_TRACKS
from fakes import QUESTION, REMARK, fake_stages, jpeg, talk
from household import Household
from media import write_recording
from playwright.sync_api import expect, sync_playwright
from relay import relayed
from scripted import SCRIPTED

from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge.protocol import Media, parse_client_message
from sidecue_models.seeing.sighting import Face

PATIENCE_MS = 45_000  # for a loaded machine
SIZES = {"phone": {"width": 390, "height": 844}, "desktop": {"width": 1280, "height": 800}}
OUR_HOSTS = ("127.0.0.1", "127.0.0.2", "sidecue.test")  # a test maps the last to the first
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def launch():
    """Starts Chromium with these flags.

    Playwright keeps an event loop running in this thread, so `asyncio.run` works only in another
    thread until the module's tests are over.
    """
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic", *flags]
        )


@pytest.fixture(scope="module")
def browser(launch):
    with launch() as started:
        yield started


@pytest.fixture(scope="module")
def browser_in_a_room(launch, tmp_path_factory):
    """Its microphone hears a remark and a question, again and again, and it has a camera."""
    folder = tmp_path_factory.mktemp("room")
    write_recording(folder / "room.wav", talk(0.5, (REMARK, 1.2), 0.5, (QUESTION, 1.2), 0.8))
    (folder / "room.mjpeg").write_bytes(jpeg((320, 180)) * 3)
    with launch(
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={folder / 'room.wav'}",
        f"--use-file-for-fake-video-capture={folder / 'room.mjpeg'}",
        "--host-resolver-rules=MAP sidecue.test 127.0.0.1",
    ) as started:
        yield started


@pytest.fixture
def house(database):
    with Household(database) as started:
        yield started


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. Options are those of Playwright's `new_context`.

    The test fails if a script throws, breaks the content policy, or asks another host for anything.
    """
    faults = []

    def on_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.hostname not in OUR_HOSTS:
            faults.append(f"outside request: {request.url}")

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(size="desktop", **options):
            context = stack.enter_context(browser.new_context(viewport=SIZES[size], **options))
            context.set_default_timeout(PATIENCE_MS)
            context.on("request", on_request)
            context.on("console", on_console)
            context.on("weberror", lambda error: faults.append(error.error.stack))
            return context.new_page()

        yield open_page
    assert faults == []


@pytest.fixture
def open_page(new_page, start_server):
    """Opens the listening page on a phone, with a scripted socket."""

    def opened(**options):
        page = new_page("phone", **options)
        page.add_init_script(SCRIPTED)
        page.goto(start_server()[0].replace("ws", "http"))
        return page

    return opened


class OneFace(fakes.Detectors):
    def faces(self, picture):
        return [Face((0.1, 0.2, 0.3, 0.6), yaw=0, pitch=0, mouth=0, keypoints={"nose": (0.2, 0.4)})]

    def body(self, picture, box):
        return {}


@pytest.fixture
def link(start_server):
    """A relay to a real server, as (relay, address, a function that calls in its thread)."""
    url, _ = start_server(fake_stages(detectors=OneFace()))
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    (thread := Thread(target=loop.run_forever)).start()

    def run(job):
        return asyncio.run_coroutine_threadsafe(job, loop).result()

    relay, address = run(stack.enter_async_context(relayed(url)))
    yield relay, address.replace("ws", "http"), loop.call_soon_threadsafe
    run(stack.aclose())
    run(asyncio.sleep(0.05))
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def sent():
    """Every message that the page sends, as the server's own parser reads it."""
    return []


@pytest.fixture
def page(new_page, link, database, sent):
    def keep(data):
        sent.append(parse_client_message(data) if isinstance(data, str) else Media.unpack(data))

    page = new_page("phone")
    page.add_init_script(WATCH_TRACKS)
    page.on("websocket", lambda socket: socket.on("framesent", keep))
    page.goto(f"{link[1]}/#pair={Tokens(database).pairing_code('Sam')}")
    expect(page.locator("#state")).to_be_visible()
    return page


@pytest.fixture
def audit():
    """Checks the page as it stands, light and dark, on a phone and a desktop."""

    def check(page, name):
        before, folder = page.viewport_size, os.environ.get("SIDECUE_SCREENSHOTS")
        for size, scheme in (("phone", "dark"), ("desktop", "light")):
            page.set_viewport_size(SIZES[size])
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page, options={"runOnly": RULES, "resultTypes": ["violations"]})
            assert found.violations_count == 0, f"{name}, {size}: {found.generate_report()}"
        page.set_viewport_size({"width": 320, "height": 640})  # WCAG's narrowest
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, f"{name} is too wide"
        for size in SIZES if folder else ():
            for scheme in ("dark", "light"):
                page.set_viewport_size(SIZES[size])
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=Path(folder, f"{name}-{size}-{scheme}.png"), full_page=True)
        page.set_viewport_size(before)

    return check
