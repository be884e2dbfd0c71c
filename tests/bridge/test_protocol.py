import json
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import get_args

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_bridge.client import stream_url
from sidecue_bridge.protocol import (
    CLOSE_CODES,
    LIMITS,
    ClientMessage,
    Kind,
    Media,
    Merge,
    ProtocolError,
    ServerMessage,
    parse_client_message,
    parse_envelope,
    parse_server_message,
)
from sidecue_bridge.protocol.schema import schema

ROOT = Path(__file__).parents[2]
EXAMPLES = json.loads((ROOT / "docs" / "protocol.examples.json").read_text(encoding="utf-8"))
REFERENCE = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
SIDES = {
    "client": (ClientMessage, parse_client_message),
    "server": (ServerMessage, parse_server_message),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3)
    ),
    max_leaves=5,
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
    written = Merge(source="Player4", into="Player2").model_dump_json(exclude_none=True)
    assert json.loads(written) == wire
    assert parse_server_message(json.dumps(wire)).source == "Player4"


def test_what_a_later_release_adds_is_passed_over():
    read = {name: parse_server_message(json.dumps(m)) for name, m in EXAMPLES["future"].items()}
    assert (read["unknown_type"], read["unknown_field"].state) == (None, "listening")


@pytest.mark.parametrize("side", SIDES)
def test_every_message_has_an_example_that_fits_the_schema_and_survives_the_types(side):
    union, parse = SIDES[side]
    validator = jsonschema.Draft202012Validator(
        {"$defs": schema()["$defs"], "$ref": f"#/$defs/{side.title()}Message"}
    )
    kinds = set()
    for example in EXAMPLES[side].values():
        validator.validate(example)
        message = parse(json.dumps(example))
        assert json.loads(message.model_dump_json(exclude_unset=True)) == example
        assert not validator.is_valid({key: example[key] for key in example.keys() - {"type"}})
        kinds.add(type(message))
    assert kinds == set(get_args(union))


@pytest.mark.parametrize("example", EXAMPLES["envelope"].values())
def test_an_envelope_goes_around_any_message(example):
    text = json.dumps(example)
    assert json.loads(parse_envelope(text).around(parse_server_message(text))) == example
    validator = jsonschema.Draft202012Validator(schema())
    assert validator.is_valid(example)
    assert not validator.is_valid(example | {"seq": "first"})


def test_the_published_schema_is_the_one_that_the_types_give():
    published = json.loads((ROOT / "docs" / "protocol.schema.json").read_text(encoding="utf-8"))
    jsonschema.Draft202012Validator.check_schema(published)
    assert published == schema(), "run: python -m sidecue_bridge.protocol.schema"


def test_the_reference_names_every_message_field_error_and_limit():
    sources = [*ROOT.glob("backend/**/*.py"), *ROOT.glob("bridge/*/protocol/*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    errors = set(re.findall(r'(?:ProtocolError\(\s*|Error\(code=)"(\w+)"', code))
    types = {example["type"] for side in SIDES for example in EXAMPLES[side].values()}
    fields = {name for kind in schema()["$defs"].values() for name in kind.get("properties", ())}
    assert len(errors) > 10
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", REFERENCE.replace("```", "`")))))
    assert (errors | types | fields) - named == set()
    for name, close in CLOSE_CODES.items():
        assert f"| `{name}` | {close} |" in REFERENCE


def test_nesting_is_refused_just_past_its_stated_limit():
    def nested(depth):
        return '{"type": "end", "x": ' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}"

    assert parse_client_message(nested(LIMITS.json_depth)).type == "end"
    with pytest.raises(ProtocolError, match="JSON"):
        parse_client_message(nested(LIMITS.json_depth + 1))


@given(st.sampled_from(list(EXAMPLES["client"].values())), st.data())
def test_any_value_in_any_field_is_refused_or_read_so_that_it_can_be_sent_again(example, data):
    field = data.draw(st.sampled_from(sorted(example)))
    try:
        message = parse_client_message(json.dumps(example | {field: data.draw(JSON)}))
    except ProtocolError as error:
        message = None
        assert error.code == "bad_message"  # noqa: PT017
    assert message is None or parse_client_message(message.model_dump_json()) == message


@pytest.mark.parametrize("example", EXAMPLES["media"].values())
def test_media_is_kind_then_big_endian_time_then_payload(example):
    media = Media(Kind(example["kind"]), example["time"], bytes.fromhex(example["payload_hex"]))
    assert media.pack().hex() == example["message_hex"]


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
