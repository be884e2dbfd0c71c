"""A server refuses a wearer whom it could not serve in time."""

import asyncio
from functools import partial

import fakes
import pytest
from fakes import REMARK, fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.admission import Effort, has_time
from sidecue_backend.stream.registry import Registry
from sidecue_bridge.protocol import Hello, Pause, ProtocolError, Status
from sidecue_bridge.recording import AUDIO


@pytest.mark.parametrize(
    ("efforts", "cores", "is_let_in"),
    [
        ([], 1, True),
        ([0.3], 1, True),
        ([0.5], 1, False),
        ([0.5], 2, True),
        ([0.6, 0.6], 2, False),
        ([0.9], 16, False),
    ],
)
def test_a_newcomer_needs_the_others_to_have_time_to_spare(efforts, cores, is_let_in):
    assert has_time(efforts, cores) is is_let_in


@pytest.mark.parametrize("chunk", [0.02, 1])
def test_effort_is_per_second_of_sound_and_one_slow_turn_passes(chunk):
    effort = Effort()
    effort.note(chunk, 3)
    assert effort.value < 0.2
    for _ in range(round(120 / chunk)):
        effort.note(chunk, 0.6 * chunk)
    assert effort.value == pytest.approx(0.6, abs=0.02)


def test_a_server_with_free_places_and_slow_models_refuses_until_its_wearer_pauses(monkeypatch):
    class Slow(fakes.Segmenter):
        """Its time is the runner's clock."""

        clock = seconds_a_call = 0

        def activity(self, window):
            self.clock += self.seconds_a_call
            return super().activity(window)

    slow = Slow()
    monkeypatch.setattr("sidecue_backend.stream.runner.monotonic", lambda: slow.clock)
    monkeypatch.setattr("sidecue_backend.stream.registry.usable_cores", lambda: 1)
    registry = Registry(partial(Session, fake_stages(segmenter=slow)), 10)

    def join(device):
        hello = Hello(token="", audio=AUDIO)
        return registry.join(device, hello, asyncio.get_running_loop().create_future())

    async def hear(runner, start):
        await runner.hear(Audio(start, talk((REMARK, 2))))
        while not (isinstance(m := await runner.next_message(), Status) and m.heard_until > start):
            pass
        await runner.hear(Audio(start + 2, talk((REMARK, 0.01))))  # sound is still arriving

    async def run():
        first = join(1).runner
        await hear(first, 0)
        join(2)
        slow.seconds_a_call = 3
        await hear(first, 3)
        with pytest.raises(ProtocolError, match="in time") as refusal:
            join(3)
        assert refusal.value.code == "busy"
        await first.ask(Pause())
        join(3)

    asyncio.run(asyncio.wait_for(run(), 90))
