"""Clients that send faster than the models can hear, or than a person can act."""

import asyncio
import json
import struct
import threading
from contextlib import ExitStack, suppress
from functools import partial
from types import SimpleNamespace

import fakes
import pytest
from fakes import QUESTION, REMARK, fake_stages, jpeg, pcm, talk
from household import listening
from relay import relayed
from websockets import ConnectionClosed

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.load_shedding import FrameThrottle, LoadShedder
from sidecue_backend.stream.read_ahead import ReadAhead
from sidecue_backend.stream.registry import Registry
from sidecue_bridge.client import StreamError, connect
from sidecue_bridge.protocol import LIMITS, Cue, End, Error, Hello, Kind, Media, Status, Turn
from sidecue_bridge.recording import AUDIO


class Stuck(fakes.Segmenter):
    def __init__(self):
        self.entered, self.release = threading.Event(), threading.Event()

    def activity(self, window):
        self.entered.set()
        self.release.wait(120)
        return super().activity(window)


@pytest.fixture
def stuck():
    yield (segmenter := Stuck())
    segmenter.release.set()


def join(registry, device=1):
    hello = Hello(token="", audio=AUDIO, subscribe=["turn"])
    return registry.join(device, hello, asyncio.get_running_loop().create_future()).runner


async def finish(runner):
    await runner.give(End())
    sent = []
    while not isinstance(message := await runner.next_message(), End):
        sent += [message] * (not isinstance(message, Status | Cue))
    return sent


def test_a_ping_is_answered_while_the_models_are_stuck_behind_a_full_window(start_server, stuck):
    with listening(*start_server(fake_stages(segmenter=stuck))) as device:
        device.play(0.5, (QUESTION, 1.5), 1)
        for _ in range(LIMITS.ahead_bytes // 2**20):
            device.socket.send(struct.pack(">Bd", 2, 0) + jpeg().ljust(2**20 - 9))
            device.play(1)
        assert device.socket.ping().wait(60)
        assert device.wait_for(type="status")["consumed_bytes"] < LIMITS.ahead_bytes
        stuck.release.set()
        assert device.wait_for(type="cue")


@pytest.mark.parametrize("is_cut", [False, True])
def test_the_python_client_keeps_within_the_window(start_server, stuck, monkeypatch, is_cut):
    narrow = LIMITS.model_copy(update={"ahead_bytes": 64_000})
    monkeypatch.setattr("sidecue_backend.stream.endpoint.LIMITS", narrow)
    url, token = start_server(fake_stages(segmenter=stuck))

    async def send(client):
        for second in range(25):
            await client.send_audio(second, pcm(talk(1)))
        await client.send_audio(25, pcm(talk(0.5, (QUESTION, 1.5), 1)))
        await client.end()

    async def run():
        hello = Hello(token=token, audio=AUDIO, pace="batch")
        async with relayed(url) as (relay, near), connect(near, hello) as client:
            sending, statuses, cues = asyncio.create_task(send(client)), 0, []
            with pytest.raises(StreamError) if is_cut else ExitStack():
                async for message in client:
                    cues += [message] * isinstance(message, Cue)
                    if (statuses := statuses + 1) == 9:
                        assert relay.bytes_sent < 17 * 32_000  # 13 s in hand, and the window
                        relay.cut() if is_cut else stuck.release.set()
            await sending
            return len(cues)

    assert asyncio.run(asyncio.wait_for(run(), 120)) == (not is_cut)


def test_a_program_may_send_more_than_the_window_before_it_reads(start_server, monkeypatch):
    narrow = LIMITS.model_copy(update={"ahead_bytes": 1})
    monkeypatch.setattr("sidecue_backend.stream.endpoint.LIMITS", narrow)
    monkeypatch.setattr("sidecue_bridge.client.UNREAD_MESSAGES", 1)
    url, token = start_server()

    async def run():
        async with connect(url, Hello(token=token, audio=AUDIO, pace="batch")) as client:
            for second in range(9):
                await client.send_audio(second, pcm(talk(1)))
            await client.send_audio(9, pcm(talk(0.5, (QUESTION, 1.5), 1)))
            await client.end()
            return [message.id async for message in client if isinstance(message, Cue)]

    assert asyncio.run(asyncio.wait_for(run(), 90)) == ["c1"]


def test_what_is_read_ahead_is_bounded(monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.read_ahead.MOST_BYTES", 1000)

    async def run():
        read_ahead, count = ReadAhead(), 0
        with suppress(TimeoutError):
            while count < 100:
                await asyncio.wait_for(read_ahead.put(b""), 1)
                count += 1
        return count

    assert asyncio.run(run()) == 7


@pytest.mark.parametrize("seconds", [12, LIMITS.audio_message_seconds])
def test_one_long_message_at_live_pace_is_heard(seconds):
    async def run():
        runner = join(Registry(partial(Session, fake_stages()), 1))
        await runner.hear(Audio(0, talk(0.5, (REMARK, 2), seconds - 2.5)))
        await runner.hear(Audio(seconds, talk(0.1)))
        return await finish(runner)

    assert [type(message) for message in asyncio.run(run())] == [Turn]


def test_a_fault_early_in_a_long_message_spares_the_rest():
    class FailsOnce(fakes.Segmenter):
        has_failed = False

        def activity(self, window):
            if not self.has_failed:
                self.has_failed = True
                raise MemoryError
            return super().activity(window)

    async def run():
        runner = join(Registry(partial(Session, fake_stages(segmenter=FailsOnce())), 1))
        await runner.hear(Audio(0, talk(5, (REMARK, 2), 1)))
        return await finish(runner)

    error, turn = asyncio.run(run())
    assert (type(error), error.code) == (Error, "hearing_failed")
    assert turn.end == pytest.approx(7, abs=0.06)


def test_a_stretch_that_makes_the_recogniser_raise_is_lost_once_and_alone():
    class Chokes(fakes.Recogniser):
        def words(self, samples, *arguments, **options):
            if fakes.strengths(samples).argmax() == REMARK:
                raise ValueError
            return super().words(samples, *arguments, **options)

    async def run():
        runner = join(Registry(partial(Session, fake_stages(recogniser=Chokes())), 1))
        for piece in Audio(0, talk(0.5, (REMARK, 2), 2, (QUESTION, 1.5), 1)).pieces(0.1):
            await runner.hear(piece)
        return await finish(runner)

    error, turn = asyncio.run(asyncio.wait_for(run(), 90))
    assert (error.code, error.fatal, turn.text) == ("hearing_failed", False, "What do you think?")


def test_a_flood_of_actions_is_cut_to_a_persons_pace_and_can_still_stop(start_server, monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.intake.monotonic", lambda: 0)
    with listening(*start_server(), pace="live") as device:
        device.say("keep_words", keep=True, consent=True)
        for _ in range(950):
            device.say("ask_recap")
        device.say("keep_words", keep=False)
        device.say("pause")
        device.say("end")
        told = []
        with suppress(ConnectionClosed):
            while True:
                told.append(json.loads(device.socket.recv(60)))
    assert sum(message["type"] == "recap" for message in told) == LIMITS.actions_at_once - 1
    assert [message["code"] for message in told if "code" in message] == ["too_fast"]
    settings = [(m["keep_words"], m["paused"]) for m in told if m["type"] == "settings"]
    assert settings == [(True, False), (False, False), (False, True)]


def test_one_wearers_waiting_sound_sheds_anothers_frames():
    class Load(SimpleNamespace):
        __hash__ = object.__hash__

    def frames(**load):
        shedder, throttle = LoadShedder(cores=8), FrameThrottle()
        with shedder.watching(Load(**load)), shedder.watching(Load(waiting_seconds=0, effort=0.1)):
            admitted = sum(shedder.admits_frame(throttle, n / 8, n / 8) for n in range(72))
            return admitted, shedder.is_hurried

    assert frames(waiting_seconds=0, effort=None) == (72, False)
    assert frames(waiting_seconds=0, effort=0.7) == (36, True)
    assert frames(waiting_seconds=1.5, effort=0.1) == (8, True)
    assert frames(waiting_seconds=2.5, effort=0.1) == (0, True)


def test_a_frame_waits_for_a_core_that_nobodys_sound_is_using(stuck, monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.registry.usable_cores", lambda: 1)
    seen = []

    class Watched(Session):
        def look(self, time, picture):
            seen.append((time, stuck.release.is_set()))
            return super().look(time, picture)

    async def run():
        registry = Registry(partial(Watched, fake_stages(segmenter=stuck)), 2)
        hearing, seeing = join(registry, 1), join(registry, 2)
        await hearing.hear(Audio(0, talk((REMARK, 0.9))))
        await asyncio.to_thread(stuck.entered.wait, 60)
        for time in 1, 2, 3:
            await seeing.see(Media(Kind.JPEG, time, jpeg()))
            await asyncio.sleep(0.1)
        stuck.release.set()
        while not seen:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    asyncio.run(asyncio.wait_for(run(), 90))
    assert seen == [(3, True)]
