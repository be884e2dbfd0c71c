"""The review's forms under quick hands, a slow or broken link, and a sign-in that ends."""

import re

import pytest
from browsing import follow, press, signed_in
from household import PASSWORD, eventually
from playwright.sync_api import expect

# Requests go at once, and their answers wait until the test lets them through.
SLOW_ANSWERS = """() => {
  const [send, gate] = [fetch, Promise.withResolvers()];
  window.answer = gate.resolve;
  window.fetch = (...request) => send(...request).finally(() => gate.promise);
}"""
# The next request with this method reaches the server, and its answer is lost.
LOSE_ANSWER = """(method) => {
  const send = fetch;
  window.fetch = async (address, options) => {
    const response = await send(address, options);
    if ((options?.method ?? "GET") !== method) return response;
    window.fetch = send;
    throw new TypeError("Failed to fetch");
  };
}"""


@pytest.fixture
def sam(house):
    return house.person("Sam")


@pytest.fixture
def api(house, sam):
    return f"/v1/sessions/{house.past_session(sam, marks=[None] * 7)}"


@pytest.fixture
def page(new_page, house, sam, api):
    page = signed_in(new_page, house, sam)
    page.goto(house.url + api.replace("v1", "review"))
    return page


def mark(page, cue, verdict):
    (button := page.locator(f"#cue-c{cue}").get_by_role("button", name=verdict)).click()
    return button


def save_note(page):
    page.locator("#session-note").get_by_role("button").click()


def test_no_press_or_typing_is_lost_to_a_slow_answer(page, sam, api):
    def verdicts():
        return [cue["verdict"] for cue in sam.items(f"{api}/cues")]

    page.evaluate(SLOW_ANSWERS)
    mark(page, 1, "Right")
    expect(mark(page, 1, "Wrong")).to_have_attribute("aria-pressed", "true")
    (note := page.get_by_label("A note on this session")).fill("First.")
    save_note(page)
    save_note(page)
    note.fill("First. Second")
    page.evaluate("answer()")
    expect(page.locator(".summary")).to_contain_text("0 right and 1 wrong")
    expect(page.locator(".written p")).to_have_text(["First."])
    expect(note).to_have_value("Second")

    page.evaluate(SLOW_ANSWERS)
    for cue in range(2, 8):
        mark(page, cue, "Right")
    mark(page, 1, "Wrong")
    eventually(lambda: verdicts() == [None] + ["right"] * 6)
    mark(page, 7, "Wrong")  # which waits behind its Right
    follow(page, "Week")
    eventually(lambda: verdicts() == [None] + ["right"] * 5 + ["wrong"])


def test_a_link_that_drops_around_a_save_doubles_and_hides_nothing(page, sam, api):
    page.evaluate(LOSE_ANSWER, "GET")
    (note := page.get_by_label("A note on this session")).fill("One")
    save_note(page)
    expect(page.locator(".outcome")).to_contain_text(["The note is saved.", "out of date"])
    expect(note).to_be_empty()
    page.evaluate(LOSE_ANSWER, "POST")
    note.fill("Two")
    save_note(page)
    expect(page.locator(".outcome")).to_contain_text("did not answer")
    save_note(page)
    expect(page.locator(".written p")).to_have_text(["One", "Two"])

    page.context.set_offline(True)
    right = mark(page, 1, "Right")
    expect(page.locator("#cue-c1")).to_contain_text("did not answer")
    expect(right).to_have_attribute("aria-pressed", "false")
    page.context.set_offline(False)

    follow(page, "Sharing")
    page.get_by_label("Who is it for?").fill("Jo")
    page.evaluate(LOSE_ANSWER, "POST")
    press(page, "Make an invitation")
    expect(page.locator(".outcome")).to_contain_text("did not answer")
    page.evaluate(LOSE_ANSWER, "GET")
    press(page, "Make an invitation")
    expect(page.get_by_label("Send them this link")).to_have_value(re.compile("/review/join/."))
    assert len(sam.read("/v1/shares")) == 1


def test_an_older_tab_keeps_the_other_s_edit(page, sam, api):
    page.get_by_text("Title and names").click()
    for title, name in [("Lunch", "Maya"), ("Dinner", "Mia")]:
        sam.patch(api, json={"title": title}).raise_for_status()
        page.get_by_label("Player1 is").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#cue-c1 h3")).to_contain_text(name)
        expect(page.get_by_label("Title", exact=True)).to_have_value(title)


def test_stopping_a_share_ends_that_one_and_says_what_is_left(page, house, sam, api, audit):
    jo, pat = (house.person(name, is_wearer=False) for name in ("Jo", "Pat"))
    sam.invite(jo, words=True, label="Jo")
    sam.invite(pat, label="Pat")
    sam.invite(jo, api.rpartition("/")[2], label="Mum")
    follow(page, "Sharing")
    box = page.get_by_role("button", name="Stop sharing with Jo").bounding_box()
    for _ in range(2):  # as slow a double click as there can be
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        expect(page.get_by_role("alert")).to_contain_text("Mum can still read this")
    expect(page.locator("#share-list li").first).to_have_text("This share with Jo has ended.")
    audit(page, "share-stopped")
    press(page, "Stop sharing with Mum")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert [share["label"] for share in sam.read("/v1/shares")] == ["Pat"]


def test_a_sign_in_that_has_ended_leads_to_signing_in(page, sam):
    address = page.url
    sam.post("/v1/sign-out").raise_for_status()
    (note := page.get_by_label("A note on this session")).fill("Keep me")
    save_note(page)
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    expect(note).to_have_value("Keep me")
    page.get_by_text("Download", exact=True).click()
    follow(page, "Spreadsheet")
    expect(page.get_by_text("Your sign-in has ended. Sign in")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("Sam")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page).to_have_url(address)


def test_a_new_password_can_be_shown_and_repeated(page):
    follow(page, "Account")
    page.get_by_label("Password now").fill(PASSWORD)
    (chosen := page.get_by_label("New password")).fill("four other words now")
    (again := page.get_by_label("Type it again")).fill("four other words new")
    assert again.evaluate("(field) => field.validationMessage") == "The two passwords differ."
    page.get_by_label("Show what I type").check()
    expect(chosen).to_have_attribute("type", "text")
    again.fill("four other words now")
    press(page, "Change password")
    expect(page.locator(".outcome")).to_contain_text("Your password is changed")
    expect(chosen).to_have_attribute("type", "password")
    expect(chosen).to_be_empty()

    page.get_by_label("Your password").fill("four other words now")
    press(page, "Delete my account")
    expect(page.locator(".note")).to_contain_text(["is deleted", "start sidecue serve again"])
