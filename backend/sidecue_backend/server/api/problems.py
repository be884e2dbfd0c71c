"""Every refusal is a status and one sentence that a page can show."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel
from sqlalchemy.exc import IntegrityError, NoResultFound, SQLAlchemyError
from sqlalchemy.orm.exc import StaleDataError
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from sidecue_backend.accounts.signing_in import GUESS_MINUTES
from sidecue_backend.database import cause
from sidecue_backend.errors import Forbidden, Missing, SignedOut, TooManyGuesses, UsageError

log = logging.getLogger(__name__)

EXPECTED = (UsageError, RequestValidationError, HTTPException, SQLAlchemyError)
STATUSES: dict[type, int] = {SignedOut: 401, Forbidden: 403, Missing: 404, TooManyGuesses: 429}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(GUESS_MINUTES * 60)}}
DEADLOCK = "40P01"  # PostgreSQL's code
# Fields whose own names would mean nothing on a page. Any other is called by its name.
FIELDS = {
    "body": "request",
    "q": "search",
    "text": "note",
    "label": "name",
    "first": "first day",
    "last": "last day",
    "keep_days": "number of days",
    "[key]": "player",
}
FAULTS = {
    "missing": "is missing",
    "string_too_short": "is empty",
    "string_too_long": "may have up to {max_length} characters",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "literal_error": "must be {expected}",
    "extra_forbidden": "is not a field of this request",
}


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


def explain(request: Request, error: Exception) -> tuple[int, str, dict[str, str]]:
    """The status, the sentence and any headers."""
    match error:
        case HTTPException(status_code=405):
            return 405, error.detail, {"Allow": ", ".join(sorted(_methods_at(request)))}
        case HTTPException():
            return error.status_code, error.detail, {**(error.headers or {})}
        case RequestValidationError():  # whose usual answer repeats the input, passwords included
            return 422, _sentence(error.errors()[0]), {}
        case SQLAlchemyError() if _is_clash(error):
            return 409, "Something else changed this at the same moment. Try again.", {}
        case SQLAlchemyError():
            log.error("A request failed: %s", cause(error))
            return 503, "Sidecue cannot use its database. Its disk may be full.", {}
    status = STATUSES.get(type(error), 400)
    return status, str(error), HEADERS.get(status, {})


def _sentence(fault: Mapping[str, Any]) -> str:
    path = [part for part in fault["loc"] if isinstance(part, str)]
    field = FIELDS.get(path[-1], path[-1].replace("_", " "))
    if path[-2:-1] == ["players"]:
        field = f"name for {field}"
    if known := FAULTS.get(fault["type"]):
        return f"The {field} {known.format_map(fault.get('ctx', {}))}."
    return f"The {field} is not valid. {fault['msg'].replace('Input', 'It', 1)}."


def _is_clash(error: SQLAlchemyError) -> bool:
    is_deadlock = getattr(getattr(error, "orig", None), "sqlstate", None) == DEADLOCK
    return is_deadlock or isinstance(error, IntegrityError | NoResultFound | StaleDataError)


def _methods_at(request: Request) -> set[str]:
    """Starlette names only those of the first route with this path. Static files have no route."""
    return {
        method
        for route in iter_route_contexts(request.app.routes)
        if compile_path(route.path or "")[0].match(request.url.path)
        for method in route.methods or ()
    } or {"GET", "HEAD"}
