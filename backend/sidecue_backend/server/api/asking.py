"""What a request brings: who asks, from which time zone, and of which database."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from fastapi import Depends, Path, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from sidecue_backend.accounts import codes, people, signing_in
from sidecue_backend.database import Database
from sidecue_backend.database.tables import Account
from sidecue_backend.errors import Forbidden, SignedOut, UsageError
from sidecue_backend.log.paging import Paging

LARGEST_ID = 2**31 - 1
LARGEST_PAGE = 1000
COOKIE = "sidecue"
ZONE_COOKIE = "sidecue_zone"
ZONES = available_timezones()
_bearer = HTTPBearer(auto_error=False, description="The token from POST /v1/sign-in.")

Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Name = Annotated[str, Field(min_length=1, max_length=people.LONGEST_NAME)]
NameOrNothing = Annotated[str, Field(max_length=people.LONGEST_NAME)]
# To JSON, 30.0 is an integer. To pydantic's strict mode, it is not.
WHOLE = BeforeValidator(lambda n: int(n) if isinstance(n, float) and n.is_integer() else n)
Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(9000, 1, 1))]
WearerId = Annotated[
    int | None, Query(ge=1, le=LARGEST_ID, description="By default, the first of /v1/wearers.")
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _secret(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> str | None:
    return bearer.credentials if bearer else request.cookies.get(COOKIE)


Db = Annotated[Database, Depends(_database)]
Secret = Annotated[str | None, Depends(_secret)]


def _visitor(request: Request, database: Db, secret: Secret) -> Account | None:
    with database.begin() as tx:
        request.state.reader = account = signing_in.signed_in(tx, secret)
    return account


Visitor = Annotated[Account | None, Depends(_visitor)]


async def _reader(visitor: Visitor) -> Account:
    if visitor is None:
        raise SignedOut("Sign in first.")
    return visitor


Reader = Annotated[Account, Depends(_reader)]


async def _wearer(reader: Reader) -> Account:
    if not reader.is_wearer:
        raise Forbidden("This is for wearers. A caregiver can read what is shared, and add notes.")
    return reader


Wearer = Annotated[Account, Depends(_wearer)]


def browsers_zone(request: Request) -> ZoneInfo:
    name = request.cookies.get(ZONE_COOKIE, "")
    return ZoneInfo(name if name in ZONES else "UTC")


def _zone(
    request: Request,
    zone: Annotated[
        str | None,
        Query(description="For days and clock times, such as Europe/Paris. Default: UTC."),
        WithJsonSchema({"type": "string", "enum": sorted(ZONES)}),
    ] = None,
) -> ZoneInfo:
    if zone is not None and zone not in ZONES:
        raise UsageError("The zone must be an IANA name, such as Europe/Paris.")
    return browsers_zone(request) if zone is None else ZoneInfo(zone)


Zone = Annotated[ZoneInfo, Depends(_zone)]


async def _paging(
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE, description="The most to return.")] = 50,
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID, description="How many to skip.")] = 0,
) -> Paging:
    return Paging(limit, offset)


Paged = Annotated[Paging, Depends(_paging)]


def today(zone: ZoneInfo) -> date:
    return datetime.now(zone).date()


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def public_url(request: Request) -> str:
    """Where another device can reach this server, as far as it knows."""
    return str(request.app.state.public_url or request.base_url).rstrip("/")


def set_cookie(request: Request, response: Response, secret: str) -> None:
    seconds = int(codes.LIFETIMES["sign-in"].total_seconds())
    is_tls = request.url.scheme == "https"
    response.set_cookie(COOKIE, secret, seconds, httponly=True, samesite="lax", secure=is_tls)
