from fractions import Fraction

import av
import numpy as np
import pytest
from fakes import talk
from media import write_recording
from PIL import Image, ImageOps

from sidecue_bridge.recording import Picture, Recording, RecordingError


def loud_span(path):
    sounds = list(Recording(path).sound())
    levels = [np.frombuffer(sound.pcm, "<i2").std() for sound in sounds]
    loud = [sound for sound, level in zip(sounds, levels, strict=True) if level > max(levels) / 2]
    return loud[0].time, loud[-1].complete_at


def write_video(path, codecs, pictures, start=0, rotation=0, mirrored=False):
    """`pictures` are by their time. The sound is loud from 1 to 2 s, and lost from 0.2 to 0.8 s."""
    with av.open(str(path), "w") as out:
        video, audio = (
            out.add_stream(codecs[0], 30),
            out.add_stream(codecs[1], 48000, layout="mono"),
        )
        video.width, video.height = pictures[0].size
        video.codec_context.time_base = Fraction(1, 1000)
        video.set_display_rotation(rotation, hflip=mirrored)
        sound = talk(1, (0, 1), 1, rate=48000)
        for at in [*range(0, 9600, 960), *range(38400, len(sound), 960)]:
            frame = av.AudioFrame.from_ndarray(sound[None, at : at + 960], "fltp", "mono")
            frame.sample_rate, frame.time_base = 48000, Fraction(1, 48000)
            frame.pts = at + 48000 * start
            out.mux(audio.encode(frame))
        for time, picture in pictures.items():
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = round(1000 * (time + start)), Fraction(1, 1000)
            out.mux(video.encode(frame))
        out.mux(audio.encode() + video.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s16le", 8000),
        ("12:30 café.WAV", "pcm_s24le", 44100),
        ("a.flac", "flac", 22050),
        ("a.mp3", "libmp3lame", 44100),
        ("a.m4a", "aac", 48000),
        ("a.webm", "libopus", 48000),
    ],
)
def test_any_format_gives_the_same_sound_at_the_same_time(tmp_path, monkeypatch, name, codec, rate):
    voice = talk(1, (0, 1), 1, rate=rate)
    path = write_recording(tmp_path / name, [voice, 0 * voice], rate, codec)
    monkeypatch.chdir(tmp_path)
    assert loud_span(path.relative_to(tmp_path)) == pytest.approx((1, 2), abs=0.05)


@pytest.mark.parametrize("name", ["100%d.wav", "a?b#c*.mp3", " -x", "concat:a|b.wav"])
def test_a_quiet_recording_is_read_under_any_name(tmp_path, name):
    path = write_recording(tmp_path / "a.wav", talk(1, (0, 1), 1) / 100, codec="pcm_f32le")
    assert loud_span(path.rename(tmp_path / name)) == pytest.approx((1, 2), abs=0.05)


def test_a_recording_is_read_although_its_tags_are_not_utf8(tmp_path):
    path = write_recording(tmp_path / "a.wav", talk(1, (0, 1), 1))
    content = path.read_bytes()
    assert b"Lavf" in content  # the tag that names the encoder
    path.write_bytes(content.replace(b"Lavf", "Café".encode("latin-1")))
    assert loud_span(path) == pytest.approx((1, 2), abs=0.05)


@pytest.mark.parametrize(
    ("name", "codecs", "start"),
    [
        ("a.mp4", ("libx264", "aac"), 0),
        ("a.MOV", ("libx264", "aac"), 5),
        ("a.webm", ("libvpx", "libopus"), 0),
    ],
)
def test_uneven_frames_and_lost_sound_keep_their_times(tmp_path, name, codecs, start):
    times = [0, 0.5, 0.65, 2, 2.9]
    pictures = dict.fromkeys(times, Image.new("RGB", (64, 48)))
    path = write_video(tmp_path / name, codecs, pictures, start)
    assert loud_span(path) == pytest.approx((1, 2), abs=0.05)
    assert [p.time for p in Recording(path).pictures(10)] == pytest.approx(times, abs=0.05)


def test_two_joined_mp3s_of_different_rates_are_both_heard(tmp_path):
    first = write_recording(tmp_path / "a.mp3", talk(1, (0, 1), 1, rate=44100), 44100, "libmp3lame")
    stereo = [talk(1, (0, 1), 1, rate=48000)] * 2
    second = write_recording(tmp_path / "b.mp3", stereo, 48000, "libmp3lame")
    first.write_bytes(first.read_bytes() + second.read_bytes() + bytes(3000))
    assert loud_span(first) == pytest.approx((1, 5), abs=0.2)


def test_a_recording_that_was_cut_short_gives_what_it_has(tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.01, 48000)
    path = write_recording(tmp_path / "a.flac", talk(1, (0, 1), 1) + hiss, codec="flac")
    path.write_bytes(path.read_bytes()[:-1001])
    assert loud_span(path) == pytest.approx((1, 2), abs=0.05)


def test_long_damage_is_an_error_and_not_silence(tmp_path):
    path = write_recording(tmp_path / "a.m4a", talk((0, 10)), codec="aac")
    content = bytearray(path.read_bytes())
    content[5000:30_000] = b"\xff" * 25_000
    path.write_bytes(content)
    with pytest.raises(RecordingError, match="Cannot read"):
        loud_span(path)


def test_pictures_are_thinned_and_come_in_order_with_the_sound(tmp_path):
    pictures = [Image.new("RGB", (64, 48))] * 50
    path = write_recording(tmp_path / "a.mp4", talk(2), codec="aac", pictures=pictures)
    media = list(Recording(path).media(fps=5))
    assert sum(isinstance(item, Picture) for item in media) == 10
    assert media == sorted(media, key=lambda item: item.complete_at)
    assert not any(isinstance(item, Picture) for item in Recording(path).media(fps=None))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_rotated_phone_video_comes_out_upright(tmp_path, rotation, mirrored):
    upright = Image.new("RGB", (48, 64))
    upright.paste("white", (0, 0, 24, 32))
    stored = (ImageOps.mirror(upright) if mirrored else upright).rotate(-rotation, expand=True)
    path = write_video(tmp_path / "a.mov", ("libx264", "aac"), {0: stored}, 0, rotation, mirrored)
    shown = next(Recording(path).pictures(10)).image
    assert np.abs(np.asarray(shown, int) - np.asarray(upright)).mean() < 3


def test_a_file_with_no_samples_has_no_sound(tmp_path):
    path = write_recording(tmp_path / "a.wav", talk(1))
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"data") + 8])
    with pytest.raises(RecordingError, match="no sound"):
        Recording(path).require_sound()


def test_a_channel_that_is_wired_backwards_gives_what_one_channel_does(tmp_path):
    def heard(name, sound):
        sounds = Recording(write_recording(tmp_path / name, sound)).sound()
        return np.frombuffer(b"".join(sound.pcm for sound in sounds), "<i2")

    sound = talk(0.5, (0, 1))
    one = heard("one.wav", sound)
    for name, other in ("same.wav", sound), ("inverted.wav", -sound):
        np.testing.assert_allclose(heard(name, [sound, other])[8010:], one[8010:], atol=1)


@pytest.mark.parametrize("default", [0, 1])
def test_the_default_track_is_played(tmp_path, default):
    with av.open(str(path := tmp_path / "tracks.mkv"), "w") as out:
        tracks = [out.add_stream("pcm_s16le", 16000, layout="mono") for _ in range(2)]
        tracks[default].disposition = av.stream.Disposition.default.value
        for index, track in enumerate(tracks):
            sound = talk(1, (0, 1), 1) * (index == default)
            frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            frame.sample_rate, frame.pts = 16000, 0
            out.mux(track.encode(frame) + track.encode())
    assert loud_span(path) == pytest.approx((1, 2), abs=0.03)
