"""A trace gives back exactly what was written, and a bad one is named with its cause."""

import base64
import gzip
import json
import stat
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest

from sidecue_models import trace
from sidecue_models.errors import DataError
from sidecue_models.events import Answer, NameHeard
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Activity, Clause, Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.seeing.sighting import Crop, Face, Sighting

NUMBERS = np.random.default_rng(0).normal(size=40).astype(np.float32)
SPEECH = Speech(
    Stretch(0.1, 4 / 3, lane=2, closed=True, overlapped=0.25, buried=0.1, shared=((0.1, 0.4),)),
    Voice(NUMBERS[:8], 1.2, -21.5, dryness=9.0, spectrum=NUMBERS, pitch=None),
    samples=None,
    clauses=(Clause(0.1, 4 / 3, 'Is "Zoë"\nhere?'),),
    heard_at=1.6,
    loudness=np.abs(NUMBERS),
    rise=2.5,
)
FACE = Face((0.1, 0.2, 0.3, 0.5), -12.0, 3.0, 0.02, {"nose": (0.2, 0.3)}, 4.0, 0.1, Crop(1, 2, 3))
SIGHTING = Sighting(0.5, {3: FACE}, {3: 0.2, 4: -0.4}, trace.NO_PICTURE, frozenset({4}))
ANSWER = Answer("ab12", "Hi", {"Player0": 0.7}, {}, NameHeard("Ana", 1, 0.6), {"Player0": 0.5})
ACTIVITY = Activity(1.7, 4 / 3)
RECORDS = [trace.Enrolled(0, 2), SIGHTING, SPEECH, ANSWER, ACTIVITY, replace(SPEECH, voice=None)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.trace"


def write(path, records):
    with trace.writing(path, trace.Header(names=["Zoë"])) as recorder:
        for record in records:
            recorder(record)


def lines_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def rewrite(path, lines):
    path.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))


def test_every_kind_of_record_comes_back_exactly(path):
    write(path, RECORDS)
    assert trace.read_header(path).names == ["Zoë"]
    for read, written in zip(trace.read_records(path), RECORDS, strict=True):
        np.testing.assert_equal(asdict(read), asdict(written))


def test_it_holds_no_sound_and_no_picture(path):
    write(path, [replace(SPEECH, samples=np.ones(16000, np.float32)), SIGHTING])
    _, speech, sighting = lines_of(path)
    assert not {"samples", "picture"} & {*speech["speech"], *sighting["sighting"]}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("was_there", [False, True])
def test_only_its_owner_can_read_it(path, was_there):
    if was_there:
        path.touch()
        path.chmod(0o644)
    write(path, [])
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_kind_or_a_field_from_a_later_release_is_passed_over(path):
    write(path, [ACTIVITY])
    header, line = lines_of(path)
    rewrite(
        path, [header | {"room": 1}, {"gesture": {}}, {"activity": line["activity"] | {"x": 1}}]
    )
    assert list(trace.read_records(path)) == [ACTIVITY]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"format": "sidecue-trace", "version": 2}, "version 2"),
        ({"format": "sidecue-trace", "version": 2, "names": {"a new": "shape"}}, "version 2"),
        ({"format": "other", "version": 1}, "not a Sidecue trace"),
        ({"version": 1}, "not a Sidecue trace"),
        ([], "not a Sidecue trace"),
    ],
)
def test_another_version_or_format_is_refused(path, header, cause):
    rewrite(path, [header])
    with pytest.raises(DataError, match=cause):
        list(trace.read_records(path))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: b"", "not a Sidecue trace"),
        (gzip.decompress, "Cannot read"),
        (lambda whole: whole[:-20], "Cannot read"),
        (lambda whole: whole[:200] + bytes(40) + whole[240:], "Cannot read|damaged|not a Sidecue"),
        (lambda whole: whole + gzip.compress(b" " * 2 * trace.LONGEST_LINE), "record 8"),
    ],
)
def test_a_damaged_file_is_named(path, damage, cause):
    write(path, RECORDS)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DataError, match=cause) as raised:
        list(trace.read_records(path))
    assert str(path) in str(raised.value)


def packed(*values):
    return base64.b64encode(np.array(values, "<f4").tobytes()).decode()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("embedding", [0.1, 0.2]),
        ("embedding", "not base64"),
        ("embedding", "AAA="),
        ("embedding", packed(*[np.nan] * 8)),
        ("embedding", packed(1, 0)),
        ("spectrum", packed(1, 0)),
        ("seconds", 0),
        ("decibels", float("nan")),
    ],
)
def test_a_voice_that_could_not_be_compared_is_named_by_its_record(path, field, value):
    write(path, [SPEECH, SPEECH])
    lines = lines_of(path)
    lines[2]["speech"]["voice"][field] = value
    rewrite(path, lines)
    with pytest.raises(DataError, match="damaged at record 3"):
        list(trace.read_records(path))


def test_an_answer_is_moved_before_the_speech_that_it_is_about():
    order = trace.with_answers_first([SIGHTING, SPEECH, ANSWER, ANSWER, ACTIVITY])
    assert [*map(type, order)] == [Sighting, Answer, Answer, Speech, Activity]
