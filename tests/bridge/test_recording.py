import numpy as np
import pytest
from fakes import talk
from media import write_recording
from PIL import Image

from sidecue_bridge.recording import Picture, Recording, RecordingError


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
    sounds = list(Recording(path.relative_to(tmp_path)).sound())
    loud = [s for s in sounds if np.frombuffer(s.pcm, "<i2").std() > 1000]
    assert (loud[0].time, loud[-1].complete_at) == pytest.approx((1, 2), abs=0.05)


def test_pictures_are_thinned_and_come_in_order_with_the_sound(tmp_path):
    pictures = [Image.new("RGB", (64, 48))] * 50
    path = write_recording(tmp_path / "a.mp4", talk(2), codec="aac", pictures=pictures)
    media = list(Recording(path).media(fps=5))
    assert sum(isinstance(item, Picture) for item in media) == 10
    assert media == sorted(media, key=lambda item: item.complete_at)
    assert not any(isinstance(item, Picture) for item in Recording(path).media(fps=None))


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_rotated_phone_video_comes_out_upright(tmp_path, rotation):
    upright = Image.new("RGB", (48, 64))
    upright.paste("white", (0, 0, 24, 32))
    stored = [upright.rotate(-rotation, expand=True)] * 2
    path = write_recording(tmp_path / "a.mov", pictures=stored, rotation=rotation)
    shown = next(Recording(path).pictures(10)).image
    assert np.abs(np.asarray(shown, int) - np.asarray(upright)).mean() < 3


def test_a_file_with_no_samples_has_no_sound(tmp_path):
    path = write_recording(tmp_path / "a.wav", talk(1))
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"data") + 8])
    with pytest.raises(RecordingError, match="no sound"):
        Recording(path).require_sound()
