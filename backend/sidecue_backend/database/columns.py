"""Column types and a test of text that behave alike on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import DateTime, Dialect, FunctionElement, Text, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC without a zone, which SQLite cannot keep."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class AnyText(TypeDecorator[str]):
    """Takes any Python string. PostgreSQL refuses NUL, and UTF-8 has no lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class BeyondAscii(FunctionElement[bool]):
    """Whether a text has a character outside ASCII, which takes more than one byte."""

    inherit_cache = True


@compiles(BeyondAscii)
def _beyond_ascii(test: BeyondAscii, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(test.clauses, **options)
    is_sqlite = compiler.dialect.name == "sqlite"
    size = f"length(CAST({text} AS BLOB))" if is_sqlite else f"octet_length({text})"
    return f"({size} > length({text}))"
