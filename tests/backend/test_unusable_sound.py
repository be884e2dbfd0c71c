"""Bytes that are not a microphone's never pass for "Listening"."""

import av
import numpy as np
import pytest
from fakes import QUESTION, REMARK, pcm, talk
from household import listening
from media import write_recording

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_backend.session.pcm import PcmDecoder
from sidecue_bridge.protocol import AudioFormat, Kind, Media
from sidecue_bridge.recording import AUDIO, Recording


@pytest.fixture(scope="module")
def speech():
    return np.frombuffer(b"".join(sound.pcm for sound in Recording(SCENE).sound()), "<i2") / 32768


def faults(data, audio=AUDIO, size=3200):
    decoder, found = PcmDecoder(audio), set()
    for at in range(0, len(data), size):
        decoder.decode(at / 2 / audio.rate / audio.channels, data[at : at + size])
        found.add(decoder.check.fault)
    return found - {None}


@pytest.mark.parametrize(("suffix", "codec"), [("aac", "aac"), ("mp3", "mp3"), ("ogg", "libopus")])
def test_compressed_sound_with_no_header_is_unusable(speech, tmp_path, suffix, codec):
    with av.open(write_recording(tmp_path / f"a.{suffix}", speech, codec=codec)) as file:
        data = b"".join(bytes(packet) for packet in file.demux())
    assert faults(data) == {"not_pcm"}


@pytest.mark.parametrize(("rate", "kilobits"), [(16_000, 64), (16_000, 128), (44_100, 320)])
def test_an_mp3_that_is_padded_to_its_bit_rate_is_unusable(speech, rate, kilobits):
    encoder = av.CodecContext.create("mp3", "w")
    encoder.sample_rate, encoder.bit_rate = rate, 1000 * kilobits
    encoder.layout, encoder.format = "mono", "fltp"
    frame = av.AudioFrame.from_ndarray(speech[None, :160_000].astype("f4"), "fltp", "mono")
    frame.sample_rate = 16_000
    assert faults(b"".join(map(bytes, encoder.encode(frame)))) == {"not_pcm"}


@pytest.mark.parametrize("kind", ["<f4", "<f8", ">i2"])
@pytest.mark.parametrize(("rate", "channels"), [(16_000, 1), (48_000, 2)])
def test_samples_of_another_type_are_unusable(speech, kind, rate, channels):
    scaled = np.repeat(speech, channels) * (32767 if "i" in kind else 0.9)
    audio = AudioFormat(encoding="pcm_s16le", rate=rate, channels=channels)
    assert faults(scaled.astype(kind).tobytes(), audio) == {"not_pcm"}


@pytest.mark.parametrize("value", [1, -1, 32767])
def test_a_microphone_stuck_on_one_value_is_unusable_however_it_is_cut(value):
    data = np.full(40_000, value, "<i2").tobytes()
    assert faults(data) == faults(data, size=333) == {"stuck"}


@pytest.mark.parametrize("gain", [0.001, 1, 30])
def test_speech_is_usable_whether_faint_or_clipped(speech, gain):
    assert not faults(pcm(np.clip(speech * gain, -1, 1)))


@pytest.mark.parametrize("pace", ["live", "batch"])
def test_the_wearer_is_told_and_listening_comes_back(start_server, pace):
    with listening(*start_server(), pace=pace) as device:
        device.socket.send(Media(Kind.AUDIO, 0, np.random.default_rng(0).bytes(48_000)).pack())
        assert "unusable" in device.wait_for(code="unusable_audio", fatal=False)["message"]
        assert device.wait_for(type="status")["state"] == "no_audio"
        device.clock = 1.5
        device.play((REMARK, 1))
        while (state := device.wait_for(type="status")["state"]) != "listening":
            assert device.clock < 30, state
            device.play((REMARK, 1))


def test_a_channel_that_is_wired_backwards_gives_the_same_sound_however_it_is_cut():
    one = np.frombuffer(pcm(talk(0.2, (QUESTION, 1))), "<i2")
    data, stereo = np.stack([one, -one], 1).tobytes(), AUDIO.model_copy(update={"channels": 2})
    expected = PcmDecoder(AUDIO).decode(0, one.tobytes()).samples
    for size in 333, len(data):
        decoder = PcmDecoder(stereo)
        parts = [
            decoder.decode(at / 64e3, data[at : at + size]) for at in range(0, len(data), size)
        ]
        np.testing.assert_array_equal(
            np.concatenate([p.samples for p in parts])[3210:], expected[3210:]
        )
