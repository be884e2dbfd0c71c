"""Sessions without their sockets: what an observer is told, and what is held for a client."""

import asyncio
import threading
from functools import partial
from itertools import count

import fakes
import pytest
from fakes import QUESTION, REMARK, fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.observer import Ended, Gap
from sidecue_backend.stream.outbox import SIZE, Outbox
from sidecue_backend.stream.registry import Registry
from sidecue_bridge.protocol import (
    LIMITS,
    Bookmark,
    Continue,
    Cue,
    End,
    Error,
    Hello,
    KeepWords,
    Kind,
    Logging,
    Media,
    Merge,
    Pause,
    People,
    ProtocolError,
    Settings,
    Status,
    Turn,
    Verdict,
    Wearer,
)
from sidecue_bridge.recording import AUDIO
from sidecue_models import conversation, events

ASKED = talk(0.5, (QUESTION, 1.5), 1)
STOPPED = Logging(working=False, message="Stopped.")


class Notes(list):
    def open(self, opening):
        self.opening = opening
        return self

    def note(self, time, event):
        if not isinstance(event, Status):
            self.append(event)

    def of(self, kind):
        return [event for event in self if isinstance(event, kind)]


def registry_with(new_observer=None, stages=None, **options):
    return Registry(partial(Session, stages or fake_stages()), 10, new_observer, **options)


def join(registry, device=1, pace="batch", resume=None):
    hello = Hello(token="", audio=AUDIO, pace=pace, resume=resume)
    return registry.join(device, hello, asyncio.get_running_loop().create_future())


async def finish(place):
    """What the client is sent, up to the end or a fatal error."""
    await place.runner.give(End())
    await place.work
    sent = []
    while not isinstance(message := await place.runner.next_message(), End):
        sent.append(message)
        if getattr(message, "fatal", False):
            break
    return [message for message in sent if not isinstance(message, Status)]


def play(*steps, **options):
    async def run():
        place = join(registry_with(**options))
        for step in steps:
            await (place.runner.hear if isinstance(step, Audio) else place.runner.ask)(step)
        return await finish(place)

    return asyncio.run(run())


def test_an_observer_hears_of_turns_that_the_client_does_not_and_of_accepted_actions():
    notes, mark, verdict = Notes(), Bookmark(time=2), Verdict(cue="c1", right=True)
    sent = play(Audio(0, ASKED), mark, mark, KeepWords(keep=True), verdict, new_observer=notes.open)
    assert [type(message) for message in sent] == [Cue, Error]
    assert [type(event) for event in notes[:3]] == [Settings, Turn, Cue]
    assert notes[3:] == [mark, verdict, Ended("finished")]


def test_lost_sound_and_zeros_are_gaps_and_a_pause_is_not():
    notes, hum = Notes(), talk((REMARK, 1))
    lost = Audio(0, hum), Audio(10, hum)
    zeros = Audio(11, talk(2)), Audio(13, talk(1)), Audio(14, hum)
    pause = Pause(time=15), Audio(20, ASKED), Continue(time=60), Audio(60.5, hum)
    sent = play(*lost, *zeros, *pause, new_observer=notes.open)
    assert notes.of(Gap) == [Gap(1, 10, "lost"), Gap(11, 14, "zeros")]
    assert [message.paused for message in sent] == [True, False]
    assert len(notes.of(Turn)) == 4


@pytest.mark.parametrize("fails_at", ["open", "note"])
def test_a_failed_observer_stops_no_cue_and_leaks_no_words(fails_at, caplog):
    def fail(*arguments):
        raise OSError(f"cannot write {arguments}")

    notes = Notes()
    setattr(notes, fails_at, fail)
    stopped, cue = play(Audio(0, ASKED), new_observer=notes.open)
    assert (stopped.working, cue.kind) == (False, "question")
    assert "OSError" in caplog.text
    assert "cannot write (" not in caplog.text


def test_failed_hearing_ends_the_session_as_failed_and_leaks_no_words(caplog):
    class Fails(fakes.Backbone):
        def read(self, lines, *arguments, **options):
            raise ValueError(lines[-1].text)

    notes = Notes()
    [error] = play(
        Audio(0, ASKED),
        new_observer=notes.open,
        stages=fake_stages(referent=fakes.Referent(Fails())),
    )
    assert (error.code, notes[-1]) == ("internal", Ended("failed"))
    assert "ValueError" in caplog.text
    assert "What do" not in caplog.text


class Flaky(fakes.Segmenter):
    def __init__(self):
        self.failures = 0

    def activity(self, window):
        self.failures -= 1
        if self.failures >= 0:
            raise MemoryError
        return super().activity(window)


async def first(place, **fields):
    async with asyncio.timeout(60):
        while not fields.items() <= vars(message := await place.runner.next_message()).items():
            pass
    return message


def test_a_live_session_outlives_a_passing_fault_with_its_players(monkeypatch):
    monkeypatch.setattr("sidecue_backend.stream.runner.monotonic", lambda: 0)

    async def run():
        place = join(registry_with(stages=fake_stages(segmenter=(flaky := Flaky()))), pace="live")
        await place.runner.hear(Audio(0, talk(0.5, (REMARK, 2), 1)))
        await first(place, state="listening", heard_until=3.5)
        for time in 10, 30, 50:
            flaky.failures = 1
            await place.runner.hear(Audio(time, talk(0.4)))
            assert not (await first(place, code="hearing_failed")).fatal
            await first(place, state="behind")
            await place.runner.hear(Audio(time + 0.4, ASKED))
            assert (await first(place, type="cue")).speaker == "Player2"
        flaky.failures = 99
        for time in 70, 71, 72:
            await place.runner.hear(Audio(time, talk(1)))
        assert (await first(place, fatal=True)).code == "internal"

    asyncio.run(run())


def test_a_cue_does_not_wait_for_the_forecast_that_follows_it(monkeypatch):
    has_cue, hear = threading.Event(), conversation.Conversation.hear

    def hear_and_forecast(*arguments):
        yield from hear(*arguments)
        assert has_cue.wait(30)
        yield events.Forecast(3, {"Player0": 1})

    monkeypatch.setattr(conversation.Conversation, "hear", hear_and_forecast)

    async def run():
        place = join(registry_with())
        await place.runner.hear(Audio(0, ASKED))
        await first(place, type="cue")
        has_cue.set()
        assert await finish(place) == []

    asyncio.run(run())


def test_a_camera_stage_that_fails_on_and_off_is_reported_once_a_spell():
    class Blinks(fakes.Detectors):
        def __init__(self):
            self.calls = count()

        def faces(self, picture):
            return [] if next(self.calls) % 2 else 1 / 0

    async def run():
        place = join(registry_with(stages=fake_stages(detectors=Blinks())))
        for time in 1, 2, 3, 4, 5, 6, 500:
            await place.runner.hear(Audio(time, talk(0.1)))
            await place.runner.see(Media(Kind.JPEG, time, fakes.jpeg()))
        return [error.code for error in await finish(place)]

    assert asyncio.run(run()) == ["camera_failed"] * 2


def test_a_devices_dead_socket_gives_way_to_it_only_when_there_is_no_room():
    async def run():
        registry = registry_with()
        places = [join(registry, pace="live") for _ in range(LIMITS.sessions_per_wearer - 1)]
        places[1].message_at -= 60
        join(registry, pace="live")
        assert not places[1].ousting.done()
        join(registry, pace="live")
        assert places[1].ousting.result().code == "replaced"
        with pytest.raises(ProtocolError, match="A wearer may have"):
            join(registry, pace="live")

    asyncio.run(run())


def test_an_observer_can_tell_configure_and_revoke_from_any_thread():
    async def run():
        place = join(registry := registry_with((notes := Notes()).open), pace="live")
        await asyncio.to_thread(notes.opening.post, STOPPED)
        await asyncio.to_thread(notes.opening.configure, Wearer(sensitivity=5))
        assert await place.runner.next_message() == STOPPED
        assert (await place.runner.next_message()).wearer.sensitivity == 5
        assert await join(registry, resume=place.resume).runner.next_message() == STOPPED
        await asyncio.to_thread(notes.opening.revoke)
        assert (await place.ousting).code == "revoked"
        assert notes.of(Ended) == [notes[-1]] == [Ended("revoked")]
        with pytest.raises(ProtocolError, match="ended"):
            join(registry, resume=place.resume)

    asyncio.run(run())


def test_a_session_that_is_not_resumed_or_is_shut_down_says_so(monkeypatch):
    brief = LIMITS.model_copy(update={"resume_seconds": 0.01})
    monkeypatch.setattr("sidecue_backend.stream.registry.LIMITS", brief)

    async def run():
        registry = registry_with((notes := Notes()).open)
        left, _ = join(registry, device=1), join(registry, device=2)
        registry.leave(left, left.ousting)
        await asyncio.wait([left.work])
        registry.shut_down()
        return notes.of(Ended)

    assert asyncio.run(run()) == [Ended("abandoned"), Ended("shutdown")]


def test_one_wearer_cannot_take_every_place():
    async def run():
        registry = registry_with(wearer_of=lambda device: device // 100)
        for device in range(LIMITS.sessions_per_wearer):
            join(registry, device)
        with pytest.raises(ProtocolError, match="A wearer may have"):
            join(registry, 99)
        assert join(registry, 100).wearer == 1

    asyncio.run(run())


def test_a_pause_is_answered_while_the_models_are_stuck_and_skipped_sound_is_a_gap():
    release = threading.Event()

    class Stuck(fakes.Segmenter):
        def activity(self, window):
            release.wait(30)
            return super().activity(window)

    async def run():
        place = join(
            registry_with((notes := Notes()).open, fake_stages(segmenter=Stuck())), 1, "live"
        )
        for time in range(13):
            await place.runner.hear(Audio(time, talk((REMARK, 1))))
            await asyncio.sleep(0)
        await place.runner.ask(Pause())
        assert notes[-1].paused
        release.set()
        return notes.of(Gap)[0]

    assert asyncio.run(run()) == Gap(1, 12, "skipped")


def test_a_client_that_does_not_read_costs_bounded_memory_and_loses_pictures_first():
    outbox, merge = Outbox(), Merge(source="Player4", into="Player2")
    outbox.post(merge)
    for time in range(10 * SIZE):
        outbox.post(People(time=time, people=[]))
        outbox.post(Status(state="listening", lag=0, heard_until=time))
    outbox.post(End())

    async def read():
        return [await outbox.take() for _ in range(SIZE)]

    held = asyncio.run(read())
    assert (held[0], held[-1]) == (merge, End())
    assert [m.heard_until for m in held if isinstance(m, Status)] == [10 * SIZE - 1]
