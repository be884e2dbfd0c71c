"""Text, JSON and tables as people save them. A fault is named with its file and line."""

import csv
import json
import json.decoder
import json.scanner
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
from pydantic import BaseModel, ValidationError

from sidecue_models.errors import DataError

MOST_BYTES = 64 * 2**20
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


def read_table(path: Path, model: type[Model]) -> Iterator[tuple[int, Model]]:
    """The rows under the first line that names the model's required fields."""
    text = read_text(path)
    needed = [name for name, field in model.model_fields.items() if field.is_required()]
    for separator in ",;\t|":
        rows, header = csv.reader(StringIO(text), delimiter=separator), None
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                if header is None:
                    names = [cell.lower() for cell in cells]
                    header = names if set(names) >= set(needed) else None
                elif any(cells[len(header) :]):
                    raise fault(path, rows.line_num, f'text that holds "{separator}" needs quotes')
                elif any(cells):
                    yield (
                        rows.line_num,
                        model.model_validate(dict(zip(header, cells, strict=False))),
                    )
        except csv.Error as error:
            raise fault(path, rows.line_num, str(error)) from None
        except ValidationError as error:
            raise fault(path, rows.line_num, _cause(error)) from None
        if header:
            return
    raise fault(path, 1, f"no row names the columns {', '.join(needed)}")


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
