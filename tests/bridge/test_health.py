import pytest

from sidecue_bridge.health import Health


def after(seconds, sound=b"\x01\x00", says="listening", unsent=0):
    """The state of a client that was listening until 0, and has had this ever since."""
    health = Health(-1)
    for tenth in range(-10, seconds * 10):
        now = tenth / 10
        health.sound(sound if now > 0 else b"\x01\x00", now)
        if now <= 0 or says:
            health.message(now, says if now > 0 else "listening")
        state = health.read(now, unsent)
    return state


@pytest.mark.parametrize(
    ("trouble", "state"),
    [
        ({}, "listening"),
        ({"sound": b""}, "no_audio"),
        ({"sound": bytes(640)}, "no_audio"),
        ({"says": "no_audio"}, "no_audio"),
        ({"says": "novelty"}, "no_audio"),
        ({"says": "behind"}, "behind"),
        ({"unsent": 2.5}, "behind"),
        ({"says": None}, "disconnected"),
        ({"says": None, "sound": b""}, "disconnected"),
    ],
)
def test_each_trouble_is_shown_within_three_seconds(trouble, state):
    assert after(3, **trouble) == state


def test_it_is_not_listening_after_a_pause_or_a_reconnect_until_the_server_says_so():
    health = Health(0)
    health.message(0, "listening")
    health.set_paused(True, 0)
    assert health.read(0, 0) == "paused"
    health.set_paused(False, 1)
    assert health.read(1, 0) == "paused"
    health.lose_link()
    assert health.read(1.1, 0) == "disconnected"
    health.message(1.2)
    assert health.read(1.2, 0) == "disconnected"
    health.message(1.3, "listening")
    assert health.read(1.3, 0) == "listening"


def test_a_lag_shows_until_it_is_well_under_the_limit():
    health, states = Health(0), []
    for second, late_by in enumerate([0.6, 1.5, 2.5, 1.8, 0.6], start=1):
        health.lag.sound(second - 1, second)
        health.lag.status(second - late_by)
        health.message(0, "listening")
        states.append(health.read(0, 0))
    assert states == ["listening", "listening", "behind", "behind", "listening"]


def test_time_without_sound_is_no_lag():
    health = Health(0)

    def is_behind(start, heard_until):
        health.lag.sound(start, start + 1)
        health.lag.status(heard_until)
        return health.lag.is_behind

    assert not is_behind(10, heard_until=0)  # a late start
    assert not is_behind(20, heard_until=11)  # a microphone that had stopped
    health.set_paused(True, 0)
    health.set_paused(False, 0)
    assert not is_behind(22.5, heard_until=21)
    assert not is_behind(0, heard_until=0)  # a clock that was set back
    assert is_behind(2, heard_until=0)
