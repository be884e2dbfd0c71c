"""Invitations, and who has looked."""

from datetime import datetime

from fastapi import APIRouter, Request, Response
from pydantic import Field

from sidecue_backend.accounts import codes, people, sharing
from sidecue_backend.database import tables
from sidecue_backend.log import access, looks
from sidecue_backend.log.paging import Page, page_of
from sidecue_backend.log.views import View
from sidecue_backend.server.api.account import Credentials, SignIn
from sidecue_backend.server.api.asking import (
    Body,
    Db,
    Id,
    Name,
    Paged,
    Reader,
    Wearer,
    public_url,
    set_cookie,
)

router = APIRouter(tags=["Sharing"])


class NewShare(Body):
    label: Name = Field(description="Whom it is for.")
    session_id: str | None = Field(description="Null shares every session, later ones too.")
    words: bool = False
    is_retry: bool = Field(
        default=False, description="If an earlier try made this very invitation, it is withdrawn."
    )


class Share(View):
    id: int
    label: str
    caregiver: str | None = Field(description="The account that accepted it, if any has.")
    session_id: str | None
    words: bool
    created_at: datetime
    expires_at: datetime | None = Field(description="When it lapses, unless it is accepted.")


class Invitation(Share):
    link: str = Field(description="It ends in the code, works once, and is shown only this once.")


class Acceptance(Body):
    code: str


class NewCaregiver(Credentials):
    code: str


class Look(View):
    """A caregiver read something. The same look within ten minutes counts once."""

    reader: str
    what: looks.What
    session_id: str | None = Field(description="Null too once the session is deleted.")
    words: bool
    at: datetime


class Person(View):
    id: int
    name: str


@router.get("/wearers", summary="List the wearers whose logs you may open")
def list_wearers(reader: Reader, database: Db) -> list[Person]:
    with database.begin() as tx:
        return [Person.model_validate(wearer) for wearer in access.wearers_of(tx, reader)]


@router.get("/shares", summary="List what you share")
def list_shares(wearer: Wearer, database: Db) -> list[Share]:
    with database.begin() as tx:
        return [Share.model_validate(_fields(share)) for share in sharing.of(tx, wearer)]


@router.post("/shares", status_code=201, summary="Invite a caregiver")
def invite(given: NewShare, wearer: Wearer, database: Db, request: Request) -> Invitation:
    with database.begin() as tx:
        is_all = given.session_id is None
        session = None if is_all else access.to_change(tx, wearer, given.session_id or "")
        share, code = sharing.invite(tx, wearer, given.label, session, given.words)
        if given.is_retry:
            sharing.withdraw_twin(tx, share)
        link = f"{public_url(request)}/review/join/{code}"
        return Invitation.model_validate(_fields(share) | {"link": link})


@router.delete("/shares/{share_id}", status_code=204, summary="Stop sharing")
def revoke_share(share_id: Id, wearer: Wearer, database: Db) -> None:
    with database.begin() as tx:
        sharing.revoke(tx, wearer, share_id)


@router.post("/accept", status_code=204, summary="Accept an invitation with your account")
def accept(given: Acceptance, reader: Reader, database: Db) -> None:
    with database.begin() as tx:
        sharing.accept(tx, sharing.invitation(tx, given.code), reader)


@router.post("/join", status_code=201, summary="Accept an invitation with a new account")
def join(given: NewCaregiver, database: Db, request: Request, response: Response) -> SignIn:
    with database.begin() as tx:
        share = sharing.invitation(tx, given.code)
        password_hash = people.hash_password(given.password)
        caregiver = people.create(tx, given.name, is_wearer=False)
        people.set_password(tx, caregiver, password_hash)
        sharing.accept(tx, share, caregiver)
        token = codes.issue(tx, "sign-in", caregiver.id)
    set_cookie(request, response, token)
    return SignIn(token=token)


@router.get("/looks", summary="List who looked at what, newest first")
def list_looks(paging: Paged, wearer: Wearer, database: Db) -> Page[Look]:
    with database.begin() as tx:
        return page_of(tx, looks.at(wearer), paging, lambda row: Look.model_validate(row[0]))


def _fields(share: tables.Share) -> dict[str, object]:
    fields = {name: getattr(share, name) for name in Share.model_fields}
    return fields | {"caregiver": share.caregiver and share.caregiver.name}
