from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_backend.session.pcm import PcmDecoder
from sidecue_bridge.protocol import AudioFormat, ProtocolError

NOISE = np.random.default_rng(0).integers(-9000, 9000, 24_000, "<i2").tobytes()


def decoded(audio, cuts):
    decoder, per_second = PcmDecoder(audio), 2 * audio.channels * audio.rate
    spans = pairwise([0, *sorted(cuts), len(NOISE)])
    parts = [decoder.decode(start / per_second, NOISE[start:end]) for start, end in spans]
    assert all(after.time == before.end for before, after in pairwise(parts))
    return np.concatenate([part.samples for part in parts])


@given(
    st.sampled_from([8000, 16_000, 22_050, 48_000]),
    st.integers(1, 3),
    st.lists(st.integers(0, len(NOISE)), max_size=20),
)
def test_the_samples_do_not_depend_on_where_messages_are_cut(rate, channels, cuts):
    audio = AudioFormat(encoding="pcm_s16le", rate=rate, channels=channels)
    np.testing.assert_allclose(decoded(audio, cuts), decoded(audio, []), atol=1e-6)


@pytest.mark.parametrize(
    "head", [b"RIFF", b"\x1a\x45\xdf\xa3", b"OggS", b"fLaC", b"ID3\x04", b"\0\0\0\x20ftyp"]
)
def test_a_files_bytes_are_refused(head):
    decoder = PcmDecoder(AudioFormat(encoding="pcm_s16le", rate=16_000, channels=1))
    with pytest.raises(ProtocolError, match="raw 16-bit"):
        decoder.decode(0, head + NOISE)
