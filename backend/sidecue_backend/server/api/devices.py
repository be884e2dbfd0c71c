"""Pairing devices, and revoking them."""

from datetime import datetime
from typing import Annotated

import segno
from fastapi import APIRouter, Header, Request
from pydantic import Field

from sidecue_backend.accounts import codes, devices
from sidecue_backend.errors import SignedOut
from sidecue_backend.log.views import View
from sidecue_backend.server.api.asking import Body, Db, Id, Name, Wearer, public_url
from sidecue_backend.server.network import pairing_link

router = APIRouter(tags=["Devices"])


class Device(View):
    id: int
    name: str
    created_at: datetime
    used_at: datetime | None


class OwnDevice(View):
    id: int
    wearer: str


class NewDevice(Body):
    name: Name


class Pair(Body):
    code: str
    device: Name = Field(default="Device", description="What to call it in lists.")
    tokens: list[str] = Field(
        default=[],
        description="Any that it holds. One of this wearer's is given back, and not a new one.",
    )


class Pairing(View):
    """A way to pair one device, within 15 minutes."""

    code: str
    link: str
    qr: str = Field(description="The link as a QR code, in a data: URL.")


class DeviceToken(View):
    token: str = Field(description="For the hello on /v1/stream. It is shown only this once.")
    wearer: str


@router.get("/devices", summary="List your devices")
def list_devices(wearer: Wearer, database: Db) -> list[Device]:
    with database.begin() as tx:
        return [Device.model_validate(device) for device in devices.of(tx, wearer)]


@router.get("/device", summary="Ask whose device a token is for")
def read_own_device(
    database: Db, token: Annotated[str, Header(alias="Sidecue-Device-Token")] = ""
) -> OwnDevice:
    """It needs no sign-in."""
    with database.begin() as tx:
        if (device := devices.find(tx, token)) is None:
            raise SignedOut("This token is not that of a paired device.")
        return OwnDevice(id=device.id, wearer=device.wearer.name)


@router.post("/devices", status_code=201, summary="Make a device token")
def add_device(given: NewDevice, wearer: Wearer, database: Db) -> DeviceToken:
    with database.begin() as tx:
        return DeviceToken(token=devices.add(tx, wearer, given.name), wearer=wearer.name)


@router.delete("/devices/{device_id}", status_code=204, summary="Revoke a device")
def revoke_device(device_id: Id, wearer: Wearer, database: Db) -> None:
    """Its live session ends."""
    with database.begin() as tx:
        devices.revoke(tx, wearer, device_id)


@router.post("/pairings", status_code=201, summary="Make a pairing link")
def add_pairing(wearer: Wearer, database: Db, request: Request) -> Pairing:
    with database.begin() as tx:
        code = codes.issue(tx, "pairing", wearer.id)
    link = pairing_link(public_url(request), code, request.app.state.certificate_sha256)
    return Pairing(code=code, link=link, qr=segno.make_qr(link).svg_data_uri(scale=5, light="#fff"))


@router.post("/pair", summary="Trade a pairing code for a device token")
def pair(given: Pair, database: Db) -> DeviceToken:
    with database.begin() as tx:
        token, wearer = devices.pair(tx, given.code, given.device, given.tokens)
    return DeviceToken(token=token, wearer=wearer.name)
