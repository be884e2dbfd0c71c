"""Text, JSON and tables as people save them. A fault is named with its file and line."""

import csv
import json
import json.decoder
import json.scanner
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
from pydantic import BaseModel, ValidationError

from sidecue_models.errors import DataError

MOST_BYTES = 64 * 2**20
SEPARATORS = ",;\t|"
UNCLOSED = "a quote is opened here and not closed"
Model = TypeVar("Model", bound=BaseModel)


def fault(path: Path, line: int, cause: str) -> DataError:
    return DataError(f"{path}, line {line}: {cause.rstrip('.')}.")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise DataError(f"{path} is larger than {MOST_BYTES // 2**20} MB.")
        encodings = ["utf_8", "utf_16", "cp1252"]
        found = charset_normalizer.from_path(path, threshold=1, cp_isolation=encodings).best()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    if found is None:
        raise DataError(f"{path} is not text. Save it as UTF-8.")
    return str(found).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path, model: type[Model]) -> Model:
    return _parse(path, read_text(path), 1, model)


def read_json_lines(path: Path, model: type[Model]) -> Iterator[tuple[int, Model]]:
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        if text.strip():
            yield line, _parse(path, text, line, model)


def read_table(
    path: Path, model: type[Model], also_needed: Sequence[str] = (), is_typed: bool = False
) -> Iterator[tuple[int, Model]]:
    """The rows under the first line that names the model's required fields.

    In a table that `is_typed` by hand, a row inside a quoted cell means that a quote was left open.
    """
    lines = [f"{line}\n" for line in read_text(path).split("\n")]
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    at, separator, header = _header(path, lines, required)
    if missing := [name for name in also_needed if name not in header]:
        raise fault(path, at, f'there is no "{missing[0]}" column')
    if twice := [name for name in model.model_fields if header.count(name) > 1]:
        raise fault(path, at, f'there are two "{twice[0]}" columns')

    def validated(cells: list[str]) -> Model:
        return model.model_validate(dict(zip(header, cells, strict=False)))

    def is_row(line: str) -> bool:
        with suppress(ValidationError):
            return bool(validated(_cells(line, separator)))
        return False

    for first, last, cells in _rows(path, lines, at, separator):
        if is_typed and any(map(is_row, lines[first:last])):
            raise fault(path, first, UNCLOSED)
        if any(cells[len(header) :]):
            counts = f"the row has more cells than the header's {len(header)}"
            raise fault(path, first, f'text that holds "{separator}" needs quotes: {counts}')
        if any(cells):
            try:
                yield first, validated(cells)
            except ValidationError as error:
                raise fault(path, first, _cause(error)) from None


def _header(path: Path, lines: list[str], required: list[str]) -> tuple[int, str, list[str]]:
    """Its line, its separator and its names."""
    for at, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            names = [cell.lower() for cell in _cells(line, separator)]
            if set(names) >= set(required):
                while not names[-1]:  # a spreadsheet pads each row to the longest
                    names.pop()
                return at, separator, names
    raise fault(path, 1, f"no row names the columns {', '.join(required)}")


def _cells(line: str, separator: str) -> list[str]:
    row = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(row)]


def _rows(
    path: Path, lines: list[str], after: int, separator: str
) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first line, last line and cells."""
    # Only a quote that is still open can swallow the empty line that is added at the end.
    rows = csv.reader([*lines[after:], "\n"], delimiter=separator, skipinitialspace=True)
    first = after + 1
    try:
        for row in rows:
            if (last := after + rows.line_num) > max(first, len(lines)):
                raise fault(path, first, UNCLOSED)
            yield first, last, [cell.strip() for cell in row]
            first = last + 1
    except csv.Error as error:
        is_open = after + rows.line_num > first
        raise fault(path, first, UNCLOSED if is_open else str(error)) from None


def _parse(path: Path, text: str, line: int, model: type[Model]) -> Model:
    try:
        return model.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise fault(path, line + error.lineno - 1, f"not valid JSON: {error.msg}") from None
    except RecursionError:
        raise fault(path, line, "the JSON is nested too deeply") from None
    except ValidationError as error:
        line += text.count("\n", 0, _offset(text, error.errors()[0]["loc"]))
        raise fault(path, line, _cause(error)) from None
    except ValueError:
        raise fault(path, line, "a number in the JSON has too many digits") from None


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), None)
    return f"{field}: " * bool(field) + first["msg"].removeprefix("Value error, ")


def _offset(text: str, place: Sequence[int | str]) -> int:
    """Where the innermost object on the way to `place` opens. Only the slow scanner can tell."""
    starts: dict[int, int] = {}

    def parse_object(at: tuple[str, int], *rest: Any) -> Any:
        parsed = json.decoder.JSONObject(at, *rest)  # type: ignore[attr-defined]
        starts[id(parsed[0])] = at[1]
        return parsed

    decoder: Any = json.JSONDecoder()
    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    offset = 0
    try:
        value = decoder.decode(text)
        for step in place:
            value = value[step]
            offset = starts.get(id(value), offset)
    except (LookupError, TypeError, RecursionError):  # the fault is that the rest is missing
        pass
    return offset
