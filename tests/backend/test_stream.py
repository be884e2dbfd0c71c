"""The protocol as any client meets it: raw messages on a real socket."""

import json
import struct
import threading
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO

import fakes
import httpx
import numpy as np
import pytest
from fakes import ANSWER, QUESTION, REMARK, fake_stages, jpeg, pcm, talk
from PIL import Image
from websockets import ConnectionClosed
from websockets.sync.client import connect

from sidecue_backend.stream.handshakes import MOST_SOCKETS
from sidecue_bridge.protocol import LIMITS

AUDIO = {"encoding": "pcm_s16le", "rate": 16000, "channels": 1}
END = '{"type": "end"}'
SCENE = (0.5, (REMARK, 2), 1, (QUESTION, 1.5), 0.6)


@contextmanager
def session(url, token, **fields):
    with connect(f"{url}/v1/stream", proxy=None) as socket:
        hello = {"type": "hello", "token": token, "audio": AUDIO, "pace": "batch"}
        socket.send(json.dumps(hello | {"subscribe": ["turn"]} | fields))
        yield socket


def media(kind, time, payload):
    return struct.pack(">Bd", kind, time) + payload


def send_sound(socket, data, start=0.0, size=3200, bytes_per_second=32000):
    for at in range(0, len(data), size):
        socket.send(media(1, start + at / bytes_per_second, data[at : at + size]))


def rest(socket):
    messages = []
    with suppress(ConnectionClosed):
        while True:
            messages.append(json.loads(socket.recv(30)))
    return messages


def finish(socket):
    socket.send(END)
    return rest(socket)


def wait_for(socket, **fields):
    for _ in range(60):
        if fields.items() <= (message := json.loads(socket.recv(30))).items():
            return message
    raise AssertionError(f"no message had {fields}")


def of(kind, messages):
    return [message for message in messages if message["type"] == kind]


def run(server, data, hello=None, **chunking):
    with session(*server, **hello or {}) as socket:
        send_sound(socket, data, **chunking)
        return finish(socket)


def test_health(start_server):
    url, _ = start_server()
    assert httpx.get(f"{url.replace('ws', 'http')}/healthz", trust_env=False).status_code == 200


def test_a_question_to_the_wearer_is_cued_and_the_session_closes_normally(start_server):
    with session(*start_server()) as socket:
        send_sound(socket, pcm(talk(*SCENE)))
        messages = finish(socket)
        assert socket.close_code == 1000
    assert messages[0]["type"] == "ready"
    remark, question = of("turn", messages)
    assert (remark["speaker"], question["speaker"]) == ("Player1", "Player2")
    assert question["to"].keys() == {"Player0", "Player1", "group"}
    assert sum(question["to"].values()) == pytest.approx(1, abs=1e-3)
    [cue] = of("cue", messages)
    assert (cue["text"], cue["turn"]) == ("Player2 asked you a question", question["id"])
    assert (cue["start"], cue["end"], cue["expires_at"]) == pytest.approx((3.5, 5, 8), abs=0.05)


def test_turns_go_to_subscribers_only(start_server):
    messages = run(start_server(), pcm(talk(*SCENE)), {"subscribe": []})
    assert {message["type"] for message in messages} - {"status"} == {"ready", "cue"}


def test_speech_that_runs_to_the_very_end_is_still_answered(start_server):
    assert len(of("cue", run(start_server(), pcm(talk(0.5, (QUESTION, 1.5)))))) == 1


@pytest.mark.parametrize("size", [333, 10**6])
def test_results_do_not_depend_on_where_messages_are_cut(start_server, size):
    server, data = start_server(), pcm(talk(*SCENE))
    whole, cut = run(server, data), run(server, data, size=size)
    assert of("turn", whole) + of("cue", whole) == of("turn", cut) + of("cue", cut) != []


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44100, 2)])
def test_other_rates_give_the_same_cue(start_server, rate, channels):
    data = pcm(np.repeat(talk(*SCENE, rate=rate), channels))
    hello = {"audio": AUDIO | {"rate": rate, "channels": channels}}
    messages = run(start_server(), data, hello, size=1001, bytes_per_second=2 * rate * channels)
    assert [cue["end"] for cue in of("cue", messages)] == pytest.approx([5], abs=0.05)


def test_times_stay_on_the_clients_clock_across_a_gap(start_server):
    with session(*start_server()) as socket:
        send_sound(socket, pcm(talk(0.5, (REMARK, 1.5))))
        send_sound(socket, pcm(talk(1, (QUESTION, 1.5), 1)), start=3600)
        turns = of("turn", finish(socket))
    assert [turn["end"] for turn in turns] == pytest.approx([2, 3602.5], abs=0.06)


def test_the_enrolled_wearers_own_speech_never_cues(start_server):
    with session(*start_server()) as socket:
        socket.send('{"type": "enrol", "start": 0, "end": 3}')
        send_sound(socket, pcm(talk(0.5, (ANSWER, 1.5), 1, (REMARK, 2), 1, (ANSWER, 1.5), 1)))
        messages = finish(socket)
    assert [turn["speaker"] for turn in of("turn", messages)] == ["Player0", "Player1", "Player0"]
    assert not of("cue", messages)


@pytest.mark.parametrize(
    ("first", "code"),
    [
        ("hello", "bad_hello"),
        (END, "bad_hello"),
        (b"\x01" + bytes(20), "bad_hello"),
        ('{"type": "hello", "token": "x"}', "bad_hello"),
        (json.dumps({"type": "hello", "token": "wrong", "audio": AUDIO}), "bad_token"),
    ],
)
def test_a_bad_opening_gets_one_error_and_is_closed(start_server, first, code):
    with connect(f"{start_server()[0]}/v1/stream", proxy=None) as socket:
        socket.send(first)
        [error] = rest(socket)
        assert (error["code"], error["fatal"], socket.close_code) == (code, True, 1008)


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("{", "bad_message"),
        ('{"type": "enrol", "start": 3, "end": 1}', "bad_message"),
        (b"", "bad_media"),
        (media(7, 0, b"x"), "bad_media"),
        (media(1, 0, bytes(31 * 32000)), "too_large"),
        (media(2, 0, b"not a picture"), "bad_frame"),
        (media(2, 0, jpeg((640, 480))[:900]), "bad_frame"),
    ],
    ids=range(7),
)
def test_a_bad_message_gets_an_error_and_loses_nothing(start_server, message, code):
    with session(*start_server()) as socket:
        socket.send(message)
        send_sound(socket, pcm(talk(*SCENE)))
        messages = finish(socket)
    assert [(e["code"], e["fatal"]) for e in of("error", messages)] == [(code, False)]
    assert len(of("cue", messages)) == 1


def test_a_file_sent_as_pcm_is_refused(start_server):
    with session(*start_server()) as socket:
        socket.send(media(1, 0, b"RIFF" + bytes(100)))
        assert "raw 16-bit" in of("error", rest(socket))[0]["message"]


def test_a_failed_camera_stage_is_reported_once_and_hearing_goes_on(start_server):
    with session(*start_server(fake_stages(detectors=None))) as socket:
        socket.send(media(2, 0.0, jpeg()))
        socket.send(media(2, 0.1, jpeg()))
        send_sound(socket, pcm(talk(*SCENE)))
        messages = finish(socket)
    assert [error["code"] for error in of("error", messages)] == ["camera_failed"]
    assert len(of("cue", messages)) == 1


def test_failed_hearing_is_never_silent(start_server):
    with session(*start_server(fake_stages(segmenter=None))) as socket:
        socket.send(media(1, 0, pcm(talk(1))))
        assert (rest(socket)[-1]["code"], socket.close_code) == ("internal", 1011)


def test_listening_means_that_sound_is_arriving_and_zeros_are_not_sound(start_server):
    with session(*start_server(), pace="live") as socket:
        socket.send(media(1, 0, pcm(talk(0.1))))
        assert wait_for(socket, type="status")["state"] == "no_audio"
        socket.send(media(1, 5, pcm(talk((REMARK, 0.5)))))
        assert wait_for(socket, state="listening")["heard_until"] == 5.5
        assert wait_for(socket, state="no_audio")


def test_a_stalled_model_shows_as_behind_and_its_cue_is_dropped(start_server):
    release = threading.Event()

    class Stalled(fakes.Recogniser):
        def words(self, samples, timed, names):
            release.wait(30)
            return super().words(samples, timed)

    with session(*start_server(fake_stages(recogniser=Stalled())), pace="live") as socket:
        send_sound(socket, pcm(talk(0.2, (QUESTION, 1.5), 5)))
        assert wait_for(socket, state="behind")["lag"] > 2
        send_sound(socket, pcm(talk(12)), start=6.7)
        assert wait_for(socket, code="audio_skipped")
        release.set()
        messages = finish(socket)
    assert (len(of("turn", messages)), of("cue", messages)) == (1, [])


def test_a_resumed_session_keeps_its_people_and_replaces_the_older_socket(start_server):
    server = start_server()
    with session(*server) as old:
        key = wait_for(old, type="ready")["resume"]
        send_sound(old, pcm(talk(*SCENE)))
        wait_for(old, type="cue")
        with session(*server, resume=key) as new:
            assert wait_for(new, type="ready")["heard_until"] > 5
            assert rest(old)[-1]["code"] == "replaced"
            send_sound(new, pcm(talk(1, (QUESTION, 1.5), 1)), start=20)
            assert [cue["speaker"] for cue in of("cue", finish(new))] == ["Player2"]
    with session(*server, resume=key) as late:
        assert rest(late)[0]["code"] == "no_session"


def test_another_device_cannot_resume_a_session(start_server):
    (url, token), (_, other) = start_server(), start_server()
    with session(url, token) as own:
        key = wait_for(own, type="ready")["resume"]
        with session(url, other, resume=key) as stranger:
            assert rest(stranger)[0]["code"] == "no_session"


def test_a_full_server_refuses_until_a_place_is_free(start_server):
    server = start_server(most_sessions=1)
    with session(*server) as first:
        wait_for(first, type="ready")
        with session(*server) as second:
            assert (rest(second)[0]["code"], second.close_code) == ("busy", 1013)
        finish(first)
    assert of("cue", run(server, pcm(talk(*SCENE))))


def test_two_sessions_each_give_what_they_give_alone(start_server):
    server = start_server()
    sounds = pcm(talk(*SCENE)), pcm(talk(0.5, (QUESTION, 1.5), 1, (ANSWER, 2), 0.6))
    with session(*server) as one, session(*server) as other:
        for at in range(0, len(sounds[0]), 16000):
            other.send("{")
            for socket, sound in zip((one, other), sounds, strict=True):
                socket.send(media(1, at / 32000, sound[at : at + 16000]))
        together = finish(one), finish(other)
    assert not of("error", together[0])
    for messages, sound in zip(together, sounds, strict=True):
        alone = run(server, sound)
        assert of("turn", messages) + of("cue", messages) == of("turn", alone) + of("cue", alone)


def test_a_late_or_repeated_frame_is_dropped(start_server):
    with session(*start_server(), subscribe=["people"]) as socket:
        for time in 1, 1, 0.5, 2, 9000, 3:
            socket.send(media(2, time, jpeg()))
        assert [people["time"] for people in of("people", finish(socket))] == [1, 2, 3]


def test_a_twelve_megapixel_photo_is_seen(start_server):
    grain = np.random.default_rng(0).integers(0, 256, (3024, 4032, 3), np.uint8)
    Image.fromarray(grain).save(photo := BytesIO(), "JPEG", quality=90)  # larger than any real one
    with session(*start_server(), subscribe=["people"]) as socket:
        socket.send(media(2, 0, photo.getvalue()))
        assert len(of("people", finish(socket))) == 1


def test_a_message_past_the_limit_closes_its_own_socket_only(start_server):
    server = start_server()
    with session(*server) as socket:
        limit = wait_for(socket, type="ready")["limits"]["message_bytes"]
        with suppress(ConnectionClosed):
            socket.send(media(2, 0, bytes(limit)))
        assert not of("cue", rest(socket))
        assert socket.close_code in (1009, 1006)  # the reset can overtake the close frame
    assert of("cue", run(server, pcm(talk(*SCENE))))


def test_messages_past_the_rate_are_refused_at_live_pace(start_server, monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.intake.monotonic", lambda: 0)
    with session(*start_server(), pace="live") as socket:
        for _ in range(wait_for(socket, type="ready")["limits"]["messages_per_second"] + 1):
            socket.send(media(1, 0, b""))
        assert wait_for(socket, type="error")["code"] == "too_fast"
        socket.send('{"type": "pause"}')
        assert wait_for(socket, type="settings")["paused"]


def test_a_socket_that_says_nothing_is_sent_away(start_server, monkeypatch):
    brief = LIMITS.model_copy(update={"hello_seconds": 0.1})
    monkeypatch.setattr("sidecue_backend.stream.handshakes.LIMITS", brief)
    with connect(f"{start_server()[0]}/v1/stream", proxy=None) as socket:
        assert "No hello" in rest(socket)[0]["message"]


def test_idle_sockets_are_limited_and_keep_no_wearer_out(start_server, monkeypatch):
    patient = LIMITS.model_copy(update={"hello_seconds": 600})
    monkeypatch.setattr("sidecue_backend.stream.handshakes.LIMITS", patient)
    url, token = start_server()
    with ExitStack() as stack:
        idle = [
            stack.enter_context(connect(f"{url}/v1/stream", proxy=None))
            for _ in range(MOST_SOCKETS)
        ]
        assert of("cue", run((url, token), pcm(talk(*SCENE))))
        assert (rest(idle[0])[0]["code"], idle[0].close_code) == ("busy", 1013)


def test_a_fault_of_the_servers_own_is_told_and_frees_the_place(start_server, monkeypatch):
    url, token = start_server(most_sessions=1)
    with monkeypatch.context() as patch, session(url, token, pace="live") as socket:
        patch.setattr("sidecue_backend.session.presenter.Presenter.act", None)
        socket.send('{"type": "ask_recap"}')
        assert (rest(socket)[-1]["code"], socket.close_code) == ("internal", 1011)
    assert of("cue", run((url, token), pcm(talk(*SCENE))))


def test_a_client_that_stops_reading_holds_up_nobody_and_can_be_resumed(start_server):
    server = start_server()
    with connect(f"{server[0]}/v1/stream", proxy=None, max_queue=1, close_timeout=0) as stalled:
        stalled.send(json.dumps({"type": "hello", "token": server[1], "audio": AUDIO}))
        key = wait_for(stalled, type="ready")["resume"]
        stalled.send(json.dumps({"type": "configure", "wearer": {"names": ["🙂" * 64] * 16}}))
        for _ in range(900):
            stalled.send('{"type": "configure"}')  # answered with 4 MB in all
        assert of("cue", run(server, pcm(talk(*SCENE))))
        with session(*server, resume=key) as fresh:
            assert len(wait_for(fresh, type="ready")["wearer"]["names"]) == 16
            finish(fresh)
            assert fresh.close_code == 1000


@pytest.mark.parametrize("back", [1.5, 10, 1000])
def test_a_clock_that_is_set_back_loses_no_speech(start_server, back):
    with session(*start_server()) as socket:
        send_sound(socket, pcm(talk(1)), start=999 + back)
        send_sound(socket, pcm(talk(0.2, (QUESTION, 1.3), 1)), start=1000)
        messages = finish(socket)
    assert [error["code"] for error in of("error", messages)] == ["clock_jumped"]
    assert [cue["end"] for cue in of("cue", messages)] == pytest.approx([1001.5], abs=0.05)


def test_sound_that_is_sent_again_after_a_resume_is_heard_once(start_server):
    server, sound = start_server(), pcm(talk(*SCENE))
    with session(*server) as old:
        key = wait_for(old, type="ready")["resume"]
        send_sound(old, sound)
        wait_for(old, type="cue")
    with session(*server, resume=key) as new:
        send_sound(new, sound + pcm(talk(1, (REMARK, 2), 1)))
        messages = finish(new)
    assert [turn["end"] for turn in of("turn", messages)] == pytest.approx([8.6], abs=0.05)
    assert of("error", messages) + of("cue", messages) == []


def test_one_wild_timestamp_does_not_deafen_the_session(start_server):
    with session(*start_server()) as socket:
        socket.send(media(1, 90_000, pcm(talk(0.1))))
        send_sound(socket, pcm(talk(*SCENE)))
        messages = finish(socket)
    assert [error["code"] for error in of("error", messages)] == ["clock_jumped"]
    assert [cue["end"] for cue in of("cue", messages)] == pytest.approx([5], abs=0.05)


def test_a_pause_and_the_settings_outlive_the_socket(start_server):
    server = start_server()
    with session(*server, pace="live", wearer={"preset": "easy_read"}) as socket:
        key = wait_for(socket, type="ready")["resume"]
        socket.send('{"type": "name_player", "player": "Player1", "name": " Ana "}')
        socket.send('{"type": "pause"}')
        assert wait_for(socket, state="paused")
    with session(*server, resume=key) as socket:
        ready = wait_for(socket, type="ready")
        send_sound(socket, pcm(talk(*SCENE)))
        assert not of("turn", finish(socket))
    assert (ready["paused"], ready["players"]) == (True, {"Player1": "Ana"})
    assert ready["wearer"]["text_size"] == "largest"
