"""What a person does in a page."""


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
