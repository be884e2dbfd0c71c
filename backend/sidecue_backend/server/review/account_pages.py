"""The pages for getting in, for devices, for sharing and for the account itself."""

import re
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sidecue_backend.accounts import devices, setup, sharing
from sidecue_backend.log import access, expiry, looks
from sidecue_backend.log.paging import Paging, page_of
from sidecue_backend.server.api.asking import Db, Reader, Visitor, Wearer, public_url
from sidecue_backend.server.review.rendering import render

router = APIRouter(prefix="/review")

LOOKS_PER_PAGE = 30
OUR_PAGE = re.compile(r"/review(?:[/?][\w/?=&%.+-]*)?")
LOOPBACK = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:\d+)?")


@router.get("/sign-in")
def sign_in(request: Request, database: Db, next: str = "") -> Response:
    with database.begin() as tx:
        has_owner = setup.owner(tx) is not None
    destination = next if OUR_PAGE.fullmatch(next) else "/review"
    return render(request, "sign_in", destination=destination, has_owner=has_owner)


@router.get("/setup/{code}")
def first_start(request: Request, database: Db, code: str) -> Response:
    with database.begin() as tx:
        setup.check_link(tx, code)
        return render(request, "setup", code=code, name=setup.likely_name(tx))


@router.get("/join/{code}")
def join(request: Request, _: Visitor, database: Db, code: str) -> Response:
    with database.begin() as tx:
        return render(request, "join", code=code, share=sharing.invitation(tx, code))


@router.get("/devices")
def paired(request: Request, wearer: Wearer, database: Db) -> Response:
    with database.begin() as tx:
        paired = devices.of(tx, wearer)
    return render(request, "devices", devices=paired, is_local=_is_local(request))


@router.get("/sharing")
def shared(
    request: Request,
    wearer: Wearer,
    database: Db,
    session: str | None = None,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    paging = Paging(LOOKS_PER_PAGE, (page - 1) * LOOKS_PER_PAGE)
    with database.begin() as tx:
        return render(
            request,
            "sharing",
            chosen=access.to_change(tx, wearer, session) if session else None,
            shares=sharing.of(tx, wearer),
            looks=page_of(tx, looks.at(wearer), paging, lambda row: row[0]),
            page=page,
            per_page=LOOKS_PER_PAGE,
            invitation_days=sharing.INVITATION_DAYS,
            look_days=expiry.LOOK_DAYS,
            is_local=_is_local(request),
        )


@router.get("/account")
def account(request: Request, _: Reader) -> Response:
    return render(request, "account")


def _is_local(request: Request) -> bool:
    """Whether the links made here would work on this computer alone."""
    return LOOPBACK.fullmatch(public_url(request)) is not None
