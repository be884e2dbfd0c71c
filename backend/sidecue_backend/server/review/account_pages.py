"""The pages for getting in, for devices, for sharing and for the account itself."""

import re
from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from sidecue_backend.accounts import devices, people, setup, sharing
from sidecue_backend.database.tables import Account, Share
from sidecue_backend.log import access, expiry, looks
from sidecue_backend.log.paging import Paging, page_of
from sidecue_backend.server.api.asking import Db, Reader, Visitor, Wearer, public_url
from sidecue_backend.server.review.rendering import render

router = APIRouter(prefix="/review")

LOOKS_PER_PAGE = 30
DEVICES_COOKIE = "sidecue_devices"  # the IDs that this browser listens under, set by that page
OUR_PAGE = re.compile(r"/|/review(?:[/?][\w/?=&%.+-]*)?")
LOOPBACK = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:\d+)?")


@router.get("/sign-in")
def sign_in(request: Request, database: Db, next: str = "", after: str = "") -> Response:
    with database.begin() as tx:
        facts = {"has_owner": setup.owner(tx) is not None, "has_link": setup.has_link(tx)}
    destination = next if OUR_PAGE.fullmatch(next) else "/review"
    return render(request, "sign_in", 200, destination=destination, after=after, **facts)


@router.get("/setup/{code}")
def first_start(request: Request, database: Db, code: str) -> Response:
    with database.begin() as tx:
        setup.check_link(tx, code)
        return render(request, "setup", code=code, name=setup.likely_name(tx))


@router.get("/join/{code}")
def join(request: Request, _: Visitor, database: Db, code: str) -> Response:
    visitor: Account | None = request.state.reader
    with database.begin() as tx:
        if visitor and (used := sharing.accepted(tx, code, visitor)):
            is_own = used.wearer_id == visitor.id
            return RedirectResponse("/review/sharing" if is_own else _page_of(used), 303)
        share = sharing.invitation(tx, code)
        return render(request, "join", code=code, share=share, destination=_page_of(share))


@router.get("/devices")
def paired(request: Request, wearer: Wearer, database: Db) -> Response:
    with database.begin() as tx:
        paired = devices.of(tx, wearer)
    here = request.cookies.get(DEVICES_COOKIE, "").split(".")
    return render(request, "devices", devices=paired, here=here, is_local=_is_local(request))


@router.get("/sharing")
def shared(
    request: Request,
    wearer: Wearer,
    database: Db,
    session: str | None = None,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
    stopped: Annotated[tuple[str, ...], Query()] = (),
) -> Response:
    """`stopped` names people with whom a share has just ended."""
    paging = Paging(LOOKS_PER_PAGE, (page - 1) * LOOKS_PER_PAGE)
    with database.begin() as tx:
        shares = sharing.of(tx, wearer)
        return render(
            request,
            "sharing",
            chosen=access.to_change(tx, wearer, session) if session else None,
            shares=shares,
            still=[share for share in shares if _is_for(share, stopped)],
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


def _page_of(share: Share) -> str:
    if share.session_id:
        return f"/review/sessions/{share.session_id}"
    return f"/review?wearer={share.wearer_id}"


def _is_for(share: Share, names: Iterable[str]) -> bool:
    known_as = {people.fold(share.label), share.caregiver and share.caregiver.folded_name}
    return not known_as.isdisjoint(map(people.fold, names))


def _is_local(request: Request) -> bool:
    """Whether the links made here would work on this computer alone."""
    return LOOPBACK.fullmatch(public_url(request)) is not None
