"""The server's own logs: one JSON object a line, on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any


class JsonFormatter(logging.Formatter):
    """An exception is given without its message, which may quote what somebody said."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["stack"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(line | getattr(record, "fields", {}))


def log_config(level: str) -> dict[str, Any]:
    """Uvicorn's own level stays at warning: below it, it logs addresses that hold secrets."""
    levels = {"sidecue_backend": level.upper(), "uvicorn": "WARNING", "asyncio": "WARNING"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "loggers": {name: {"handlers": ["stderr"], "level": at} for name, at in levels.items()},
    }
