"""Who may do what. The walk finds the routes by itself, so a new one cannot be forgotten."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from household import PASSWORD, eventually
from websockets import InvalidStatus

SECRETS = re.compile("lighthouse|Maya|Picnic|Felt calm|Blue glasses|For the clinic")
OPEN = {"GET /", "GET /healthz", "GET /metrics", "GET /docs", "GET /review/sign-in"}
PUBLIC = OPEN | {
    "GET /review/setup/{code}",
    "GET /review/join/{code}",
    "POST /v1/sign-in",
    "POST /v1/setup",
    "POST /v1/join",
    "POST /v1/pair",
}
LAST = "POST /v1/sign-out"
# Valid requests, so that what refuses them is a check of rights.
NOT_THEIRS = {"password": "not the password"}
BODIES = {
    "PATCH /v1/sessions/{session_id}": {"title": "Mine now", "is_kept": True},
    "PATCH /v1/sessions/{session_id}/cues/{cue_id}": {"verdict": "wrong"},
    "POST /v1/sessions/{session_id}/notes": {"text": "A note"},
    "PATCH /v1/account": {"keep_days": 30},
    "PUT /v1/account/password": NOT_THEIRS | {"new_password": PASSWORD},
    "POST /v1/account/delete": NOT_THEIRS,
    "POST /v1/sign-in": NOT_THEIRS | {"name": "Sam"},
    "POST /v1/setup": NOT_THEIRS | {"name": "Sam", "code": "guess"},
    "POST /v1/join": NOT_THEIRS | {"name": "New", "code": "guess"},
    "POST /v1/accept": {"code": "guess"},
    "POST /v1/pair": {"code": "guess"},
    "POST /v1/devices": {"name": "Mine"},
}


def routes(app):
    """All but the static files and the API's description of itself."""
    found = [
        f"{method} {route.path}"
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
        if route.path != "/openapi.json"
    ]
    return sorted(found, key=LAST.__eq__)


@pytest.fixture
def walk(house, sam, rows):
    """Asks every route for Sam's things. It gives each status, and checks that none changed."""
    key = house.past_session(sam)
    sam.patch(f"/v1/sessions/{key}", json={"title": "Picnic", "players": {"Player1": "Maya"}})
    sam.post("/v1/devices", json={"name": "Blue glasses"})
    share = sam.post("/v1/shares", json={"label": "For the clinic", "session_id": None})
    note = sam.post(f"/v1/sessions/{key}/notes", json={"text": "Felt calm"})
    ids = {"session_id": key, "cue_id": "c1", "device_id": 1, "code": "guess"}
    ids |= {"share_id": share.json()["id"], "note_id": note.json()["id"]}
    bodies = BODIES | {"POST /v1/shares": {"label": "Me", "session_id": key, "words": True}}

    def sams():
        log = sam.read(f"/v1/sessions/{key}/export")
        log["notes"] = [each for each in log["notes"] if each["author"] == "Sam"]
        return log, *map(sam.read, ["/v1/account", "/v1/devices", "/v1/shares"])

    def ask(visitor):
        before, answers = sams(), {}
        for route in routes(house.app):
            method, path = route.format(**ids).split()
            query = {"wearer": sam.id, "session": key}
            answers[route] = visitor.request(method, path, params=query, json=bodies.get(route))
        assert sams() == before
        assert len(answers) > 40
        assert {answer.status_code for answer in answers.values()}.isdisjoint({422, 500})
        return answers

    return ask


def allowed(answers):
    return {route for route, answer in answers.items() if answer.is_success}


def leaks(answers):
    return {secret for answer in answers.values() for secret in SECRETS.findall(answer.text)}


SIGNED_IN = OPEN | {"GET /v1/account", "GET /v1/wearers", "GET /review/account", LAST}


def test_every_route_as_a_stranger_and_with_a_device_token(house, sam, walk):
    token = sam.post("/v1/devices", json={"name": "Phone"}).json()["token"]
    for visitor in (house.stranger(), house.stranger(Authorization=f"Bearer {token}")):
        answers = walk(visitor)
        assert (allowed(answers), leaks(answers)) == (OPEN, set())
        for route in answers.keys() - PUBLIC:
            assert answers[route].status_code == (303 if "/review" in route else 401), route


def test_every_route_as_another_wearer(house, walk):
    answers = walk(house.person("Alex"))
    their_own = {"GET /review/devices", "PATCH /v1/account", "GET /v1/shares", "GET /v1/looks"}
    their_own |= {"GET /v1/devices", "POST /v1/devices", "POST /v1/pairings"}
    assert (allowed(answers), leaks(answers)) == (SIGNED_IN | their_own, set())


def test_every_route_as_a_revoked_caregiver(sam, carer, walk):
    share = sam.invite(carer, words=True)
    assert carer.read("/v1/sessions")["total"] == 1
    sam.delete(share)
    answers = walk(carer)
    empty_pages = {"GET /review", "GET /review/sessions"}
    assert (allowed(answers), leaks(answers)) == (SIGNED_IN | empty_pages, set())


@pytest.mark.parametrize("words", [False, True])
def test_every_route_as_a_caregiver(sam, carer, walk, words):
    sam.invite(carer, words=words)
    answers = walk(carer)
    reading = re.compile(r"GET /(v1/(sessions|score)|review(/sessions|$))")
    may = {*filter(reading.match, answers), "POST /v1/sessions/{session_id}/notes"}
    assert allowed(answers) == SIGNED_IN | may
    assert leaks(answers) == {"Picnic", "Maya", "Felt calm", *["lighthouse"] * words}


def test_a_share_of_one_session_gives_that_session_and_its_words_alone(house, sam, carer):
    shared, other = (house.past_session(sam, marks=["right"]) for _ in range(2))
    sam.invite(carer, shared, words=True)
    assert [session["id"] for session in carer.items("/v1/sessions")] == [shared]
    assert carer.get(f"/v1/sessions/{other}").status_code == 404
    assert carer.read("/v1/score")["kinds"]["question"]["right"] == 1

    sam.invite(carer, words=False)
    assert carer.read("/v1/sessions")["total"] == 2
    assert [session["id"] for session in carer.items("/v1/sessions", q="lighthouse")] == [shared]
    for format in ("json", "csv", "vtt"):
        assert "lighthouse" in carer.get(f"/v1/sessions/{shared}/export?format={format}").text
        assert "lighthouse" not in carer.get(f"/v1/sessions/{other}/export?format={format}").text


def test_a_caregiver_cannot_watch_live(house, sam, carer):
    sam.invite(carer, words=True)
    with house.listening() as device:
        eventually(lambda: sam.get(device.path).is_success)
        assert carer.get(device.path).status_code == 404
        assert carer.items("/v1/sessions") == []
        device.finish()
    assert carer.once_over(device.path)["state"] == "finished"


def test_the_wearer_sees_who_looked_and_caregivers_do_not_see_each_other(house, sam, carer):
    key, other = house.past_session(sam), house.person("Pat", is_wearer=False)
    sam.invite(carer, words=True)
    share = sam.invite(other)
    for _ in range(2):
        carer.get(f"/review/sessions/{key}")
    carer.get(f"/v1/sessions/{key}/export")
    carer.post(f"/v1/sessions/{key}/notes", json={"text": "They said lighthouse"})
    assert other.items("/v1/sessions", q="lighthouse") == []
    assert other.items(f"/v1/sessions/{key}/notes") == []
    assert "lighthouse" not in other.get("/review").text
    assert [note["author"] for note in sam.items(f"/v1/sessions/{key}/notes")] == ["Jo"]
    sam.delete(share)
    looks = [tuple(look.values())[:4] for look in reversed(sam.items("/v1/looks"))]
    assert looks == [
        ("Jo", "session", key, True),
        ("Jo", "download", key, True),
        ("Pat", "search", None, False),
        ("Pat", "session", key, False),
        ("Pat", "overview", None, False),
    ]


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_other_sites_can_neither_write_nor_open_a_socket(house, sam):
    foreign = [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": house.url},
    ]
    for headers in foreign:
        assert sam.post("/v1/pairings", headers=headers).status_code == 403
    assert sam.post("/v1/pairings", headers={"Origin": house.url}).status_code == 201
    answer = sam.get("/v1/sessions", headers=foreign[0])
    assert "access-control-allow-origin" not in answer.headers
    assert answer.headers["cache-control"] == "no-store"
    assert "frame-ancestors 'none'" in sam.get("/review").headers["content-security-policy"]

    with pytest.raises(InvalidStatus, match="403"), house.listening(origin="https://other.example"):
        pass
    with house.listening(origin=house.url) as device:
        assert device.ready["session"]
