import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_bridge.backlog import Backlog
from sidecue_bridge.protocol import (
    AudioFormat,
    Bookmark,
    Configure,
    End,
    KeepWords,
    Kind,
    Media,
    Pause,
)

STEREO = AudioFormat(encoding="pcm_s16le", rate=8000, channels=2)
SECOND = bytes(range(256)) * 125


def drain(backlog, wall=0):
    return list(iter(lambda: backlog.take(wall, may_send_frame=True), None))


def test_actions_go_first_then_sound_then_the_newest_frame_and_the_end_last():
    backlog = Backlog(STEREO)
    backlog.add_frame(0.5, b"old")
    backlog.add_frame(0.9, b"new")
    backlog.add_audio(0, SECOND)
    backlog.add(Bookmark())
    sound = Media(Kind.AUDIO, 0, SECOND)
    assert drain(backlog) == [Bookmark(), sound, Media(Kind.JPEG, 0.9, b"new")]
    backlog.is_ending = True
    backlog.add_audio(0, SECOND)
    assert drain(backlog) == [sound, End()]


def test_a_still_that_was_slow_to_leave_the_glasses_is_sent():
    backlog = Backlog(STEREO)
    backlog.add_audio(9, SECOND)
    backlog.add_frame(7, b"still")
    assert drain(backlog)[-1] == Media(Kind.JPEG, 7, b"still")


def test_an_hour_without_a_link_keeps_the_last_three_seconds():
    backlog = Backlog(STEREO)
    backlog.add_frame(0, b"stale")
    for time in range(3600):
        backlog.add_audio(time, SECOND)
        backlog.add(Bookmark(time=time))
    sent = drain(backlog)
    assert [m.time for m in sent if isinstance(m, Media)] == [3597, 3598, 3599]
    assert len(sent) == 256 + 3


@given(st.integers(100, 9000), st.integers(0, 15_999))
def test_a_resume_sends_exactly_the_samples_that_the_server_lacks(size, heard):
    backlog, sound = Backlog(STEREO), 2 * SECOND
    for at in range(0, len(sound), size):
        backlog.add_audio(at // 4 / 8000, sound[at : at + size])
    drain(backlog)
    backlog.resume(heard_until=heard / 8000, now=2)
    again = drain(backlog)
    assert b"".join(media.payload for media in again) == sound[4 * heard :]
    assert again[0].time == pytest.approx(heard / 8000)


def test_only_actions_that_may_have_been_lost_are_sent_again():
    backlog = Backlog(STEREO)
    for wall in 0, 10:
        backlog.add(Bookmark(time=wall))
        drain(backlog, wall)
        backlog.confirm(wall + 0.1)
    backlog.resume(heard_until=0, now=12)
    assert drain(backlog) == [Bookmark(time=10)]


def test_a_new_session_gets_the_settings_and_the_pause_and_never_the_old_consent():
    backlog = Backlog(STEREO)
    for action in KeepWords(keep=True, consent=True), Configure(), Pause(time=3):
        backlog.add(action)
    backlog.restart()
    backlog.agree_pause(is_paused=True, server_is_paused=False)
    assert drain(backlog) == [Configure(), Pause()]
