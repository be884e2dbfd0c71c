"""A trace: what was heard and seen, with times, before anything is decided about it.

It is a gzip file of JSON lines: a header, and then the records in the order that a session took
them. It holds words and voice features, but no sound and no pictures.
"""

import base64
import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import numpy as np
from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from sidecue_models.errors import DataError
from sidecue_models.events import Answer
from sidecue_models.hearing.acoustics import MEL_BANDS
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Activity, Clause, Speech
from sidecue_models.hearing.voices import Voice
from sidecue_models.seeing.sighting import Face, Sighting

SUFFIX = ".trace"
VERSION = 1
LONGEST_LINE = 1_000_000
NO_PICTURE = Image.new("RGB", (1, 1))


@dataclass(frozen=True)
class Enrolled:
    """The speech in this span is the wearer's."""

    start: float
    end: float


Percept = Speech | Activity | Sighting | Enrolled
# The referent model's answers are kept too. They depend on who spoke, so a replay takes one only
# where it asks exactly what the session asked.
Record = Percept | Answer


class _Versioned(BaseModel, frozen=True):
    """What every version's header has."""

    format: Literal["sidecue-trace"] = "sidecue-trace"
    version: int = VERSION


class Header(_Versioned, frozen=True):
    names: list[str] = []  # the wearer's, which the recogniser listened for
    voices: str | None = None  # the voice model, if it was not the default


class Recorder(Protocol):
    def __call__(self, record: Record) -> None: ...


@contextmanager
def writing(path: Path, header: Header) -> Iterator[Recorder]:
    path.touch(mode=0o600)
    path.chmod(0o600)  # if it was there already
    with gzip.open(path, "wb", compresslevel=3) as file:

        def write(record: Record) -> None:
            file.write(to_json({type(record).__name__.lower(): _plain(record)}) + b"\n")

        file.write(header.model_dump_json().encode() + b"\n")
        yield write


def read_header(path: Path) -> Header:
    _, line = next(_lines(path), (1, b""))
    with suppress(ValidationError):
        if "format" in (found := _Versioned.model_validate_json(line)).model_fields_set:
            if found.version == VERSION:
                return Header.model_validate_json(line)
            raise DataError(
                f"{path} is a trace of version {found.version}, and this Sidecue reads only "
                f"version {VERSION}. Make it again from the recording."
            )
    raise DataError(f"{path} is not a Sidecue trace.")


def read_records(path: Path) -> Iterator[Record]:
    read_header(path)
    sizes = set()
    for number, text in islice(_lines(path), 1, None):
        damaged = f"{path} is damaged at record {number}"
        try:
            line = _Line.model_validate_json(text)
        except ValidationError as error:
            raise DataError(f"{damaged}: {error.errors()[0]['msg']}.") from None
        if line.speech and line.speech.voice:
            sizes.add(len(line.speech.voice.embedding))
        if len(sizes) > 1:
            raise DataError(f"{damaged}: its voice is of another size than the rest.")
        yield from line.records()


def with_answers_first(records: Iterable[Record]) -> Iterator[Record]:
    """An answer is written after the speech that it is about. A replay needs it before."""
    held: list[Record] = []
    for record in records:
        if isinstance(record, Answer):
            yield record
        else:
            yield from held
            held = [record]
    yield from held


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with gzip.open(path) as file:
            yield from enumerate(iter(partial(file.readline, LONGEST_LINE), b""), start=1)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"Cannot read the trace {path}: {error}.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # exactly, so that a replay decides as the session did
        return base64.b64encode(value.astype("<f4").tobytes()).decode()
    if isinstance(value, Speech | Sighting | Voice) and is_dataclass(value):
        kept = (field.name for field in fields(value) if field.name not in ("samples", "picture"))
        return {name: _plain(getattr(value, name)) for name in kept}
    return value


def _array(text: object) -> object:
    if not isinstance(text, str):
        raise ValueError("an array is written in base64")
    array = np.frombuffer(base64.b64decode(text, validate=True), "<f4")
    if not np.isfinite(array).all():
        raise ValueError("an array holds only finite numbers")
    return array


_Array = Annotated[Any, BeforeValidator(_array)]


class _Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Voice(_Stored):
    embedding: _Array
    seconds: float = Field(gt=0)
    decibels: float
    dryness: float
    spectrum: Annotated[_Array, Field(min_length=MEL_BANDS, max_length=MEL_BANDS)] | None
    pitch: float | None


class _Speech(_Stored):
    stretch: Stretch
    voice: _Voice | None
    clauses: tuple[Clause, ...]
    heard_at: float
    so_far: str
    loudness: _Array | None
    rise: float | None


class _Sighting(_Stored):
    time: float
    faces: dict[int, Face]
    places: dict[int, float]
    still: frozenset[int] = frozenset()


class _Line(_Stored):
    """A kind of record that a later release adds is passed over."""

    speech: _Speech | None = None
    activity: Activity | None = None
    sighting: _Sighting | None = None
    enrolled: Enrolled | None = None
    answer: Answer | None = None

    def records(self) -> Iterator[Record]:
        if said := self.speech:
            speech = Speech(**vars(said), samples=None)
            yield replace(speech, voice=Voice(**vars(said.voice))) if said.voice else speech
        if self.sighting:
            yield Sighting(**vars(self.sighting), picture=NO_PICTURE)
        yield from filter(None, (self.activity, self.enrolled, self.answer))
