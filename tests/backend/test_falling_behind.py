import asyncio

import numpy as np
import pytest

from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.health import HealthMonitor
from sidecue_backend.stream.inbox import Inbox
from sidecue_backend.stream.load_shedding import FrameThrottle
from sidecue_bridge.protocol import End, Pause


def test_frames_are_thinned_before_the_wearer_is_told_and_all_are_shed_after():
    def outcome(waiting):
        shutter, vitals = FrameThrottle(), HealthMonitor(0)
        vitals.sound(0)
        frames = sum(shutter.admits(n / 8, n / 8, waiting) for n in range(72))
        return frames, vitals.read(0, lag=waiting)

    assert outcome(0.5) == (72, "listening")
    assert outcome(1.5) == (8, "listening")
    assert outcome(2.5) == (0, "behind")


def test_sound_that_was_missed_shows_for_long_enough_to_read():
    vitals = HealthMonitor(0)
    assert (vitals.read(1, 0), vitals.read(1.5, 0)) == (None, "no_audio")
    vitals.miss(10)
    vitals.sound(12)
    assert [vitals.read(time, 0) for time in (12, 13.5, 14.5)] == [
        "behind",
        "listening",
        "no_audio",
    ]


def test_a_strained_session_takes_five_frames_a_second_before_any_sound_waits():
    shutter = FrameThrottle()
    assert sum(shutter.admits(n / 10, n / 10, 0, is_strained=True) for n in range(100)) == 50


def test_few_frames_are_looked_at_in_a_quiet_room_until_the_sound_stirs():
    throttle, rng = FrameThrottle(), np.random.default_rng(0)

    def frames(start, end, level):
        admitted = 0
        for time in np.arange(start * 10, end * 10) / 10:
            throttle.hear(Audio(time, rng.normal(0, level, 1600).astype(np.float32)))
            admitted += throttle.admits(time, time + 0.1, 0)
        return admitted

    assert frames(0, 2, 0.01) == 20
    frames(2, 5, 0.01)
    assert frames(5, 15, 0.01) == 20
    assert frames(15, 45, 0.01) < 32
    throttle.is_empty = True
    assert frames(45, 65, 0.01) <= 10
    assert frames(65, 66, 0.03) == 10


def test_short_messages_of_sound_are_joined_but_never_across_a_gap_or_another_input():
    def sound(time):
        return Audio(time, np.full(320, time, np.float32))

    async def taken():
        inbox = Inbox()
        for given in (*map(sound, (0, 0.02, 0.04, 0.06, 1)), End(), sound(1.02)):
            await inbox.put(given)
        return [await inbox.take(700) for _ in range(5)], inbox.seconds

    (whole, before_gap, before_end, end, last), seconds_left = asyncio.run(taken())
    assert (whole.time, whole.samples[::320].tolist()) == (0, pytest.approx([0, 0.02, 0.04]))
    assert [(a.time, len(a.samples)) for a in (before_gap, before_end, last)] == [
        (0.06, 320),
        (1, 320),
        (1.02, 320),
    ]
    assert (end, seconds_left) == (End(), pytest.approx(0))


def test_a_pause_outlasts_the_sound_that_is_skipped():
    async def first_left():
        inbox = Inbox()
        for given in (Audio(0, np.ones(320, np.float32)), Pause(), End()):
            await inbox.put(given)
        inbox.skip()
        return await inbox.take()

    assert asyncio.run(first_left()) == Pause()
