"""Nothing is lost or doubled when a link is cut, whatever else is going wrong."""

import asyncio
import json
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from fakes import QUESTION, REMARK, pcm, talk
from household import eventually, listening
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY
from relay import relayed
from websockets import ConnectionClosed
from websockets.sync.client import connect

from sidecue_backend.stream import tokens
from sidecue_backend.stream.outbox import SIZE, Outbox
from sidecue_bridge import client as python_client
from sidecue_bridge.protocol import LIMITS, NO_RESEND, Cue, Hello, Logging, Merge, Ready, Turn
from sidecue_bridge.recording import AUDIO

ASKED = (0.2, (QUESTION, 1.5), 0.8)


def hello(token, **fields):
    return Hello(token=token, audio=AUDIO, **fields).model_dump_json()


def rest(device):
    messages = []
    with suppress(ConnectionClosed):
        while True:
            messages.append(json.loads(device.socket.recv(60)))
    return [message for message in messages if message["type"] != "status"]


@given(st.lists(st.sampled_from(["post", "send", "deliver", "cut"]), max_size=60))
def test_each_message_arrives_once_and_in_order_wherever_the_cuts_fall(steps):
    outbox, posted, on_the_way, arrived = Outbox(), [], [], []
    for step in [*steps, "cut", *["send", "deliver"] * len(steps)]:
        if step == "post":
            posted.append(Merge(source=str(len(posted)), into="Player1"))
            outbox.post(posted[-1])
        elif step == "send" and (numbered := outbox.pop()):
            on_the_way.append(numbered)
        elif step == "deliver" and on_the_way:
            arrived.append(on_the_way.pop(0))
        elif step == "cut":
            on_the_way.clear()
            outbox.refresh(arrived[-1].seq if arrived else 0)
    assert [message for _, message in arrived] == posted


def test_only_so_many_sent_messages_are_kept():
    outbox = Outbox()
    for _ in range(3 * SIZE):
        outbox.post(Merge(source="Player2", into="Player1"))
        outbox.pop()
    outbox.refresh(0)
    assert [seq for seq, _ in iter(outbox.pop, None)] == [*range(2 * SIZE + 1, 3 * SIZE + 1)]


@pytest.mark.parametrize(
    ("last_seq", "again"), [(0, ["turn", "cue"]), (1, ["cue"]), (NO_RESEND, []), (None, [])]
)
def test_a_resume_gets_what_followed_its_last_number(start_server, last_seq, again):
    server = start_server()
    with listening(*server, last_seq=0, subscribe=["turn"]) as old:
        old.play(*ASKED)
        cue = old.wait_for(type="cue")
        assert (old.ready["seq"], cue["seq"]) == (0, 2)
    with listening(*server, resume=old.ready["resume"], last_seq=last_seq) as new:
        new.say("end")
        messages = rest(new)
    assert [message["type"] for message in messages] == again
    assert messages[-1:] == [cue] * bool(again)
    assert new.ready.get("seq") == (None if last_seq is None else min(last_seq, 2))


def test_a_client_that_asks_for_no_numbers_gets_none(start_server):
    with listening(*start_server()) as device:
        assert "seq" not in device.ready | device.get_cue()


def test_a_cue_that_expired_in_the_cut_is_not_sent_again_and_its_turn_is(start_server):
    server = start_server()
    with listening(*server, pace="live", last_seq=0, subscribe=["turn"]) as old:
        old.play(*ASKED)
        old.wait_for(type="turn")
        old.play(4)
        old.say("configure")
        old.wait_for(type="settings")
    with listening(*server, resume=old.ready["resume"], last_seq=0) as new:
        new.say("end")
        assert [message["type"] for message in rest(new)] == ["turn"]


def test_the_last_messages_of_a_finished_session_can_be_fetched_and_it_holds_no_place(start_server):
    server = start_server(most_sessions=1)
    with listening(*server, last_seq=0) as old:
        old.play(0.2, (QUESTION, 1.5))
        old.say("end")
        [cue] = rest(old)
    with listening(*server), listening(*server, resume=old.ready["resume"], last_seq=0) as new:
        assert (rest(new), new.socket.close_code) == ([cue], 1000)


def test_the_python_client_gets_what_was_on_its_way_in_a_cut(start_server, monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.runner.monotonic", lambda: 0)  # no cue expires
    monkeypatch.setattr(python_client, "monotonic", lambda: 0)
    url, token = start_server()

    async def run():
        greeting = Hello(token=token, audio=AUDIO, subscribe=["turn"])
        async with relayed(url) as (relay, near), python_client.connect(near, greeting) as client:
            await client.send_audio(0, pcm(talk(0.2, (REMARK, 1.5), 0.8)))
            got = [await anext(m async for m in client if isinstance(m, Turn))]
            relay.stall_answers()
            await client.send_audio(2.5, pcm(talk(*ASKED)))
            while b'"type":"cue"' not in relay.lost:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            relay.cut()
            async for message in client:
                if isinstance(message, Ready):
                    await client.end()
                got += [message] * isinstance(message, Turn | Cue)
            return [message.id for message in got]

    assert asyncio.run(asyncio.wait_for(run(), 90)) == ["t1", "t2", "c1"]


def test_a_database_that_hangs_keeps_no_known_device_out(start_server, monkeypatch):
    server, release = start_server(), threading.Event()
    with listening(*server) as old, ExitStack() as stack:
        stack.callback(release.set)
        monkeypatch.setattr(tokens.Tokens, "device_of", lambda *_: release.wait(120))
        with listening(*server, resume=old.ready["resume"]) as resumed, listening(*server) as new:
            assert resumed.path == old.path != new.path


def test_a_hello_that_the_client_gave_up_on_cannot_oust_its_newer_socket(start_server):
    url, token = start_server()
    with listening(url, token) as first, connect(f"{url}/v1/stream", proxy=None) as abandoned:
        key = first.ready["resume"]
        with listening(url, token, resume=key) as newest:
            abandoned.send(hello(token, resume=key))
            assert json.loads(abandoned.recv(30))["code"] == "replaced"
            assert newest.get_cue()


def test_a_resume_over_a_half_dead_socket_is_told_that_logging_has_stopped(
    start_server, monkeypatch
):
    def fail(*_):
        raise OSError

    monkeypatch.setattr("sidecue_backend.log.recorder.Recorder.note", fail)
    server = start_server()
    with ExitStack() as stack:
        device = stack.enter_context(listening(*server))
        for _ in range(3):
            assert not Logging(**device.wait_for(type="logging")).working
            device = stack.enter_context(listening(*server, resume=device.ready["resume"]))


def test_a_client_that_never_reads_loses_its_place(start_server, monkeypatch):
    brief = LIMITS.model_copy(update={"unread_seconds": 0.5, "resume_seconds": 0.1})
    for module in ("endpoint", "registry"):
        monkeypatch.setattr(f"sidecue_backend.stream.{module}.LIMITS", brief)
    monkeypatch.setattr("sidecue_backend.stream.intake.BATCH_ACTION_SECONDS", 0)
    url, token = start_server()

    def abandoned():
        return REGISTRY.get_sample_value("sidecue_sessions_ended_total", {"how": "abandoned"}) or 0

    before = abandoned()
    with connect(f"{url}/v1/stream", proxy=None, max_queue=1, close_timeout=0) as deaf:
        deaf.send(hello(token, pace="batch", wearer={"names": ["🙂" * 63 + c for c in "abcdefgh"]}))
        for _ in range(3000):
            deaf.send('{"type": "configure"}')  # answered with more than the system's buffers hold
        assert eventually(lambda: abandoned() > before)


@pytest.mark.parametrize(("last_seq", "codes"), [(0, ["done"]), (None, ["no_player"])])
def test_a_merge_that_is_sent_again_after_a_cut_has_one_outcome(start_server, last_seq, codes):
    server = start_server()
    with listening(*server, last_seq=0) as old:
        old.get_cue()
        old.say("merge_players", player="Player2", into="Player1")
        old.wait_for(type="outcome", code="done")
    with listening(*server, resume=old.ready["resume"], last_seq=last_seq) as new:
        new.say("merge_players", player="Player2", into="Player1")
        new.say("end")
        assert [m["code"] for m in rest(new) if m["type"] == "outcome"] == codes


def ignoring(ignore):
    return {"kind": "ignore_player", "player": "Player1", "ignore": ignore}


def correcting(is_wearer):
    return {"kind": "correct_speaker", "turn": "t1", "is_wearer": is_wearer}


def across_a_cut(server, before, had, after):
    """What a resumed socket is told, if only the first `had` outcomes reached the old one."""
    with listening(*server, last_seq=0) as old:
        seqs = [old.get_cue()["seq"]]
        for request in before:
            old.say(**request)
            if request["kind"] != "forget_voice":
                seqs.append(old.wait_for(type="outcome", code="done")["seq"])
    with listening(*server, resume=old.ready["resume"], last_seq=seqs[had]) as new:
        for request in after:
            new.say(**request)
        new.say("end")
        return [new.ready, *rest(new)]


@pytest.mark.parametrize(
    ("ask", "yes", "no"),
    [
        (ignoring, "Player1 is ignored.", "Player1 is no longer ignored."),
        (correcting, "That was your own voice.", "That was not your voice."),
    ],
)
@pytest.mark.parametrize(
    ("had", "after", "answers"),
    [
        (0, [True, False], [True, False]),  # both are sent again
        (1, [False, True], [False, True]),  # one is, and then the wearer changes their mind
        (0, [False, True], [True, False, True]),  # likewise, though both outcomes were lost
        (2, [True], [True]),  # none is, and the wearer means the first once more
    ],
)
def test_a_request_is_carried_out_once_for_each_time_that_it_is_meant(
    start_server, ask, yes, no, had, after, answers
):
    told = across_a_cut(start_server(), [ask(True), ask(False)], had, map(ask, after))
    texts = [message["text"] for message in told if message["type"] == "outcome"]
    assert texts == [yes if answer else no for answer in answers]


FORGET = {"kind": "forget_voice"}
READ = {"kind": "enrol", "start": 0.5, "end": 2.5, "sentence": "It may rain later today, Sam."}


@pytest.mark.parametrize(("after", "voice"), [([FORGET, READ], "enrolled"), ([FORGET], "unknown")])
def test_a_voice_is_always_forgotten_and_what_followed_that_is_not_lost(start_server, after, voice):
    told = across_a_cut(start_server(), [FORGET, READ], 0, after)
    assert [message["voice"] for message in told if "voice" in message][-1] == voice


def test_a_resume_is_not_told_of_no_sound_before_its_sound_can_come(start_server):
    server = start_server()
    with listening(*server, pace="live") as old:
        old.wait_for(state="no_audio")
    with listening(*server, resume=old.ready["resume"]) as new:
        time.sleep(0.6)  # a status falls due
        new.play((REMARK, 0.5))
        assert new.wait_for(type="status")["state"] != "no_audio"
