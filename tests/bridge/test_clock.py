import pytest

from sidecue_bridge.clock import CaptureClock


def test_a_stalled_link_does_not_set_the_clock_back():
    clock = CaptureClock()
    clock.note(captured=1, wall=101)
    clock.note(captured=2, wall=106)
    assert clock.read(106) == 6


def test_a_day_of_drift_does_not_make_every_cue_late():
    clock = CaptureClock()
    for wall in range(86_400):
        clock.note(wall * 0.9998, wall)
    assert clock.read(wall) == pytest.approx(wall * 0.9998, abs=0.01)
