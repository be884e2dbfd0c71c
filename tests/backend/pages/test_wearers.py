"""One browser, and the wearers who use it."""

import pytest
from browsing import follow, press, sign_in, signed_in
from household import eventually
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


def expect_wearer(page, name, names=None):
    expect(page.locator("#whose")).to_contain_text(f"listens for {name}", use_inner_text=True)
    expect(page.get_by_label("What people call you")).to_have_value(names or name)


def test_a_browser_is_one_device_however_often_it_is_paired(house, new_page):
    sam = house.person("Sam")
    sam.post("/v1/devices", json={"name": "Glasses"})
    page = signed_in(new_page, house, sam)
    for _ in range(3):
        page.goto(f"{house.url}/review/devices")
        press(page, "Listen on this device")
        expect_wearer(page, "Sam")
    page.goto(f"{house.url}/review/devices")
    expect(page.locator("#devices li")).to_contain_text(["Glasses", "Browser"])
    expect(page.locator("#devices li", has_text="This device")).to_contain_text("Browser on")
    assert len(sam.read("/v1/devices")) == 2


def test_each_wearer_listens_under_their_own_name_into_their_own_log(house, new_page):
    sam, alex = house.person("Sam"), house.person("Alex")
    page = signed_in(new_page, house, sam)
    token = sam.post("/v1/devices", json={"name": "Laptop"}).json()["token"]
    as_released = {"sidecue.token": f'"{token}"', "sidecue.settings": '{"names": ["Sammy"]}'}
    page.evaluate("(kept) => Object.assign(localStorage, kept)", as_released)
    page.goto(house.url)
    expect_wearer(page, "Sam", "Sammy")

    sign_in(page, house, alex)  # as in another tab
    press(page, "Start listening")
    expect_wearer(page, "Alex")
    press(page, "Start listening")
    expect(page.locator("#state")).to_have_text("Listening")
    press(page, "End session")
    eventually(lambda: alex.items("/v1/sessions"))
    assert sam.items("/v1/sessions") == []

    page.goto(sam.post("/v1/pairings").json()["link"])  # a link outweighs Alex's sign-in
    expect_wearer(page, "Sam", "Sammy")
    page.reload()
    expect_wearer(page, "Sam", "Sammy")
    assert [len(each.read("/v1/devices")) for each in (sam, alex)] == [1, 1]
    follow(page, "Not Sam? Sign in")
    page.goto(house.url)
    expect_wearer(page, "Alex")
