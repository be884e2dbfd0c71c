"""What a person does in a page, and what a test sees of it."""

import time

from playwright.sync_api import expect

from sidecue_bridge.protocol import Media

# Notes every track that the page is lent, so that a test can see whether it is still on.
WATCH_TRACKS = """
window.tracks = [];
const lend = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await lend(wanted);
  tracks.push(...stream.getTracks());
  return stream;
};"""
LIVE_TRACKS = "tracks.filter((t) => t.readyState === 'live').map((t) => t.kind)"


def signed_in(new_page, house, visitor, **options):
    page = new_page(**options)
    page.goto(f"{house.url}/review/sign-in")  # which tells the server the reader's zone
    sign_in(page, house, visitor)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def sign_in(page, house, visitor):
    page.context.add_cookies([{"name": "sidecue", "value": visitor.secret, "url": house.url}])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def start(page):
    press(page, "Start listening")
    expect(page.locator("#state")).to_have_text("Listening")


def eventually(page, condition):
    deadline = time.monotonic() + 45
    while not (value := condition()):
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)
    return value


def media(sent, kind):
    return [each for each in sent if isinstance(each, Media) and each.kind == kind]
