import json
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_bridge.client import stream_url
from sidecue_bridge.protocol import (
    Kind,
    Media,
    Merge,
    ProtocolError,
    parse_client_message,
    parse_server_message,
)

HELLO = {
    "type": "hello",
    "token": "secret",
    "audio": {"encoding": "pcm_s16le", "rate": 16000, "channels": 1},
}


def test_a_hello_needs_three_fields_and_ignores_unknown_ones():
    hello = parse_client_message(json.dumps(HELLO | {"later": 1}))
    assert (hello.pace, hello.subscribe, hello.wearer.names) == ("live", [], [])
    assert "secret" not in repr(hello)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "JSON"),
        ("[" * 5000, "JSON"),
        ("[]", "object"),
        ("{}", "type"),
        (json.dumps(HELLO | {"type": "secret"}), "type"),
        (json.dumps(HELLO | {"audio": HELLO["audio"] | {"rate": 0}}), "audio.rate"),
        (json.dumps(HELLO | {"audio": HELLO["audio"] | {"encoding": "opus"}}), "pcm_s16le"),
        (json.dumps(HELLO | {"pad": "x" * 20_000}), "bytes"),
        ('{"type": "enrol", "start": NaN, "end": 1}', "start"),
    ],
    ids=range(9),
)
def test_a_fault_is_named_and_the_token_is_not(text, cause):
    with pytest.raises(ProtocolError, match=cause) as caught:
        parse_client_message(text)
    assert "secret" not in str(caught.value)


def test_a_merge_says_from_on_the_wire():
    wire = {"type": "merge", "from": "Player4", "into": "Player2"}
    assert json.loads(Merge(source="Player4", into="Player2").model_dump_json()) == wire
    assert parse_server_message(json.dumps(wire)).source == "Player4"


def test_a_message_from_a_later_release_is_passed_over():
    assert parse_server_message('{"type": "novelty"}') is None


def test_media_is_kind_then_big_endian_time_then_payload():
    assert Media(Kind.JPEG, 1.5, b"xy").pack() == b"\x02\x3f\xf8" + bytes(6) + b"xy"


@pytest.mark.parametrize("time", [-1, float("nan"), float("inf"), 1.7e9])
def test_a_time_that_is_not_the_sessions_is_refused(time):
    with pytest.raises(ProtocolError, match="time"):
        Media.unpack(struct.pack(">Bd", 1, time))


@given(st.binary(max_size=12) | st.binary(max_size=12).map(b"\x01\x40".__add__))
def test_any_bytes_are_read_exactly_or_refused(data):
    with suppress(ProtocolError):
        assert Media.unpack(data).pack() == data


@pytest.mark.parametrize(
    "url", ["box:1", "ws://box:1", "http://box:1/", "HTTP://box:1", "ws://box:1/v1/stream/"]
)
def test_a_servers_address_may_be_written_in_any_usual_way(url):
    assert stream_url(url) == "ws://box:1/v1/stream"
