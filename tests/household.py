"""A server with a log, and the people and devices that use it."""

import json
import secrets
import struct
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import cache

import httpx
from fakes import QUESTION, REMARK, fake_stages, pcm, talk
from websockets import ConnectionClosed
from websockets.sync.client import connect

from sidecue_backend.accounts import codes, people
from sidecue_backend.database import tables
from sidecue_backend.database.columns import now
from sidecue_backend.server.app import create_app, serving
from sidecue_backend.stream.tokens import Tokens

PASSWORD = "three plain words"
PATIENCE_SECONDS = 45  # for a loaded machine
# A remark to the group, then a question to the wearer. Played again, it gives another cue.
SCENE = (0.5, (REMARK, 2), 1, (QUESTION, 1.5), 1, (REMARK, 1), 1, (REMARK, 1), 0.6)
_password_hash = cache(lambda: people.hash_password(PASSWORD))


def eventually(look):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return seen


class Device:
    """Streams at batch pace, so that what it is told does not depend on the machine's load."""

    def __init__(self, socket):
        self.socket, self.clock = socket, 0.0
        self.ready = self.wait_for(type="ready")
        self.path = f"/v1/sessions/{self.ready['session']}"

    def say(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind} | fields))

    def play(self, *parts):
        sound = pcm(talk(*parts))
        for at in range(0, len(sound), 16000):
            head = struct.pack(">Bd", 1, self.clock + at / 32000)
            self.socket.send(head + sound[at : at + 16000])
        self.clock += len(sound) / 32000

    def get_cue(self):
        self.play(*SCENE)
        return self.wait_for(type="cue")

    def wait_for(self, **fields):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            assert time.monotonic() < deadline, f"no message had {fields}"
            if fields.items() <= (message := json.loads(self.socket.recv(30))).items():
                return message

    def finish(self):
        self.say("end")
        with suppress(ConnectionClosed):
            self.wait_for(type="nothing")


@contextmanager
def listening(url, token, origin=None, **fields):
    with connect(f"{url}/v1/stream", proxy=None, origin=origin, max_queue=None) as socket:
        audio = {"encoding": "pcm_s16le", "rate": 16000, "channels": 1}
        hello = {"type": "hello", "token": token, "audio": audio, "pace": "batch"}
        socket.send(json.dumps(hello | fields))
        yield Device(socket)


class Visitor(httpx.Client):
    id = None

    def read(self, path, **query):
        return self.get(path, params=query or None).raise_for_status().json()

    def items(self, path, **query):
        return self.read(path, **query)["items"]

    def once_over(self, path):
        """The whole session, once the log has its end."""
        eventually(lambda: self.get(path).json().get("state", "live") != "live")
        return self.read(f"{path}/export")

    def invite(self, caregiver, session=None, words=False, label="For help"):
        """Gives the share's path."""
        asked = {"label": label, "session_id": session, "words": words}
        share = self.post("/v1/shares", json=asked).raise_for_status().json()
        code = share["link"].rpartition("/")[2]
        caregiver.post("/v1/accept", json={"code": code}).raise_for_status()
        return f"/v1/shares/{share['id']}"


class Household(ExitStack):
    def __init__(self, database, **options):
        super().__init__()
        self.database = database
        self.app = create_app(fake_stages(), database, 8, **options)
        self.socket_url = self.enter_context(serving(self.app))
        self.url = self.socket_url.replace("ws", "http")

    def stranger(self, **headers):
        visitor = Visitor(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )
        return self.enter_context(visitor)

    def person(self, name, is_wearer=True):
        with self.database.begin() as tx:
            account = people.create(tx, name, is_wearer=is_wearer)
            account.password_hash = _password_hash()
            secret = codes.issue(tx, "sign-in", account.id)
        visitor = self.stranger(Authorization=f"Bearer {secret}")
        visitor.id, visitor.secret = account.id, secret
        return visitor

    def listening(self, name="Sam", **fields):
        return listening(self.socket_url, Tokens(self.database).create(name), **fields)

    def past_session(
        self, wearer, at=None, words="Shall we walk to the lighthouse?", marks=(None,)
    ):
        """One turn and one cue for each mark, which is a verdict or (verdict, confidence)."""
        key, at = secrets.token_hex(8), at or now() - timedelta(minutes=10)
        with self.database.begin() as tx:
            times = {"started_at": at, "expires_at": max(at, now()) + timedelta(days=30)}
            facts = {"device": "Phone", "seconds": 600, "is_complete": True}
            tx.add(tables.Session(id=key, wearer_id=wearer.id, **times, **facts))
            tx.flush()
            for n, mark in enumerate(marks, 1):
                verdict, confidence = mark if isinstance(mark, tuple) else (mark, 0.9)
                span = {"session_id": key, "speaker": "Player1", "start": 10 * n, "end": 10 * n + 2}
                why = {"confidence": confidence, "reasons": ["faced you"], "sensitivity": 3}
                tx.add(tables.Turn(id=f"t{n}", words=words, **span))
                cue = tables.Cue(id=f"c{n}", turn=f"t{n}", kind="question", **span, **why)
                cue.verdict = verdict
                tx.add(cue)
        return key
