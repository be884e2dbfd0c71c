"""Signing in and out, and an account's own settings."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from sidecue_accessibility.thresholds import SENSITIVITY_ODDS
from sidecue_backend.accounts import codes, people, setup, signing_in
from sidecue_backend.database import Database, tables
from sidecue_backend.errors import Forbidden, SignedOut
from sidecue_backend.log import expiry
from sidecue_backend.log.views import View
from sidecue_backend.server.api.asking import (
    COOKIE,
    WHOLE,
    Body,
    Db,
    Name,
    Reader,
    Secret,
    Wearer,
    address,
    set_cookie,
)

router = APIRouter(tags=["Account"])

LONGEST_KEEP_DAYS = 3650
Password = Annotated[str, Field(max_length=people.LONGEST_PASSWORD)]


class Credentials(Body):
    name: Name
    password: Password


class Setup(Credentials):
    code: str = Field(description="The end of the link that `sidecue serve` printed.")


class SignIn(View):
    token: str = Field(description="Send it as `Authorization: Bearer`. It lasts 14 days.")


class Account(View):
    id: int
    name: str
    is_wearer: bool
    keep_days: int | None
    sensitivity: int | None


class AccountChanges(Body):
    """Only the fields that are given change."""

    keep_days: Annotated[int | None, WHOLE] = Field(
        default=None, ge=1, le=LONGEST_KEEP_DAYS, description="Null keeps sessions until deleted."
    )
    sensitivity: Annotated[int | None, WHOLE] = Field(
        default=None,
        ge=min(SENSITIVITY_ODDS),
        le=max(SENSITIVITY_ODDS),
        description="The next session gets it, and so does any later one that brings none.",
    )


class Confirmation(Body):
    password: Password


class NewPassword(Confirmation):
    new_password: Password


@router.post("/sign-in", summary="Sign in")
def sign_in(given: Credentials, database: Db, request: Request, response: Response) -> SignIn:
    """Gives a token, and sets it as a cookie too."""
    token = signing_in.sign_in(database, given.name, given.password, address(request))
    set_cookie(request, response, token)
    return SignIn(token=token)


@router.post("/sign-out", status_code=204, summary="Sign out")
def sign_out(_: Reader, secret: Secret, database: Db, response: Response) -> None:
    with database.begin() as tx:
        codes.spend(tx, "sign-in", secret or "")
    response.delete_cookie(COOKIE)


@router.post("/setup", status_code=201, summary="Make the server's first account")
def set_up(given: Setup, database: Db, request: Request, response: Response) -> SignIn:
    with database.begin() as tx:
        owner = setup.make_owner(tx, given.code, given.name, given.password)
        token = codes.issue(tx, "sign-in", owner.id)
    set_cookie(request, response, token)
    return SignIn(token=token)


@router.get("/account", summary="Read your account")
def read_account(reader: Reader) -> Account:
    return Account.model_validate(reader)


@router.patch("/account", summary="Change how long sessions are kept, or the sensitivity")
def change_account(changes: AccountChanges, wearer: Wearer, database: Db) -> Account:
    with database.begin() as tx:
        account = tx.get_one(tables.Account, wearer.id)
        if "keep_days" in changes.model_fields_set:
            expiry.keep_for(tx, account, changes.keep_days)
        if "sensitivity" in changes.model_fields_set:
            account.sensitivity = changes.sensitivity
            account.is_sensitivity_new = changes.sensitivity is not None
    expiry.sweep(database)
    return Account.model_validate(account)


@router.put("/account/password", summary="Change your password")
def change_password(
    given: NewPassword, reader: Reader, database: Db, request: Request, response: Response
) -> SignIn:
    """Ends every earlier sign-in, and gives a new one."""
    _confirm(database, reader, given, request)
    password_hash = people.hash_password(given.new_password)
    with database.begin() as tx:
        people.set_password(tx, tx.get_one(tables.Account, reader.id), password_hash)
        token = codes.issue(tx, "sign-in", reader.id)
    set_cookie(request, response, token)
    return SignIn(token=token)


@router.post("/account/delete", status_code=204, summary="Delete your account")
def delete_account(
    given: Confirmation, reader: Reader, database: Db, request: Request, response: Response
) -> None:
    """With its sessions, devices, invitations and notes. It cannot be undone."""
    _confirm(database, reader, given, request)
    with database.begin() as tx:
        people.remove(tx, tx.get_one(tables.Account, reader.id))
    database.scrub()
    response.delete_cookie(COOKIE)


def _confirm(
    database: Database, reader: tables.Account, given: Confirmation, request: Request
) -> None:
    try:
        signing_in.check_password(database, reader.name, given.password, address(request))
    except SignedOut:
        raise Forbidden("That is not your password.") from None
