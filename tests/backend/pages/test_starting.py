"""A newcomer's way from a command to a cue, by the links that the command prints."""

import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest
from browsing import press
from fakes import PITCHES, QUESTION, REMARK, fake_stages, talk
from firefox import firefox
from media import write_recording
from PIL import Image
from playwright.sync_api import expect
from sqlalchemy import update

from sidecue_backend.cli import main, welcome
from sidecue_backend.cli.commands import demo
from sidecue_backend.database.columns import now
from sidecue_backend.database.tables import Code
from sidecue_backend.server import app
from sidecue_backend.stream.tokens import Tokens
from sidecue_models.stages import Stages

CUE = re.compile(r"Player\d asked you a question")
HOME_NETWORK = "127.0.0.2"


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


@pytest.fixture(autouse=True)
def faked(monkeypatch):
    monkeypatch.setattr(Stages, "load", lambda settings: fake_stages())


@pytest.fixture
def serve_lan(monkeypatch, capsys):
    """Runs `sidecue serve --lan`, and gives the link in its QR code."""
    if sys.platform != "linux":
        pytest.skip("needs a second loopback address")
    server_for, servers, made = app.server_for, [], Queue()

    def noted(*arguments, **options):
        made.put(server := server_for(*arguments, **options))
        return server

    def start():
        running.append(pool.submit(main, ["serve", "--port=0", "--lan", HOME_NETWORK]))
        servers.extend(made.get(timeout=60) for _ in range(2))
        return re.search(r"^  (https://\S+)", capsys.readouterr().err, re.MULTILINE)[1]

    monkeypatch.setattr(app, "server_for", noted)
    running = []
    with ThreadPoolExecutor() as pool:
        yield start
        for server in servers:
            server.handle_exit(signal.SIGINT, None)
    assert [job.result() for job in running] == [0]


def make_account(page):
    page.get_by_label("Your first name").fill("Robin")
    page.get_by_label("Choose a password").fill("three or four words")
    press(page, "Make my account")
    expect(page.get_by_role("heading", name="Pair a device")).to_be_visible()


def test_a_phone_goes_from_the_first_start_to_a_cue_over_tls(serve_lan, new_page):
    page = new_page("phone", ignore_https_errors=True)
    page.goto(serve_lan())
    make_account(page)
    press(page, "Listen on this device")
    expect(page.get_by_label("What people call you")).to_have_value("Robin")
    with page.expect_websocket() as opened:
        press(page, "Start listening")
    assert opened.value.url.startswith(f"wss://{HOME_NETWORK}:")
    expect(page.locator("#cue")).to_contain_text(CUE)


def test_a_later_start_prints_a_code_that_pairs_once(serve_lan, new_page):
    assert main(["account", "create", "Robin"]) == 0
    link = serve_lan()
    first, second = (new_page("phone", ignore_https_errors=True) for _ in range(2))
    first.goto(link)
    expect(first.get_by_label("What people call you")).to_have_value("Robin")
    second.goto(link)
    expect(second.get_by_role("alert")).to_contain_text("has been used")


def test_firefox_goes_from_a_pairing_link_to_a_cue_over_tls(serve_lan, tmp_path):
    assert main(["account", "create", "Robin"]) == 0
    with firefox(tmp_path / "profile", microphone_hertz=PITCHES[QUESTION]) as tab:
        tab.open(serve_lan())
        tab.wait_for("document.getElementById('names').value === 'Robin'")
        tab.run("camera.value = ''; camera.onchange()")
        tab.click("#extras summary")
        tab.click("[data-subscribe=caption]")
        tab.click("#start")
        tab.wait_for("state.textContent === 'Listening' && video.videoWidth > 0")
        tab.wait_for("!right.disabled")  # a cue has been shown
        tab.wait_for("caption.textContent.includes('you think')")
        tab.click("#pause")
        tab.wait_for("state.textContent === 'Paused' && !video.srcObject")


def test_the_demo_plays_in_the_page_and_leaves_a_session_to_open(
    new_page, audit, database, tmp_path, monkeypatch
):
    sound = talk(*[0.5, (REMARK, 1.2), 0.5, (QUESTION, 1.2), 0.6] * 15)
    pictures = [Image.new("RGB", (160, 90), "teal")] * 1500
    scene = write_recording(tmp_path / "scene.mp4", sound, codec="aac", pictures=pictures)
    tokens = []

    def visit(link):
        page = new_page()
        page.goto(link)
        expect(page.get_by_text("This scene is synthetic")).to_be_visible()
        audit(page, "demo")
        press(page, "Play the scene")
        expect(page.locator("#cue")).to_contain_text(CUE)
        tokens.append(page.evaluate("JSON.parse(sessionStorage['sidecue.token'])"))
        assert page.evaluate("localStorage.length") == 0
        page.evaluate("video.currentTime = video.duration")
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Open your log").click()
        make_account(log := opened.value)
        log.get_by_role("link", name="Sessions").click()
        log.locator("main a[href^='/review/sessions/']").first.click()
        expect(log.locator("main")).to_contain_text("What do you think?")
        raise KeyboardInterrupt

    def slow_download(settings):
        with database.begin() as tx:
            tx.execute(update(Code).values(expires_at=now()))
        return fake_stages()

    monkeypatch.setattr(Stages, "load", slow_download)
    monkeypatch.setattr(demo, "SCENE", scene)
    monkeypatch.setattr(welcome, "open_browser", visit)
    assert main(["demo", "--open"]) == 130
    assert [Tokens(database).device_of(token) for token in tokens] == [None]
